from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect
from reporting.fits import AWKWARD_GROUPS, MARKUP, membership_fit, short_fit

import hemicycle as hc


@pytest.fixture(scope="module")
def fit():
    return short_fit(breaks="auto")


@pytest.fixture(scope="module")
def report(fit, tmp_path_factory):
    path = tmp_path_factory.mktemp("browser") / "report.html"
    hc.report(fit, path)
    return path


def drawn(page, name=None):
    """The x values of the first trace, or of the named one."""
    return page.evaluate(
        "name => document.querySelector('.stage').data.find(t => !name || t.name === name).x", name
    )


def first_group(fit, time):
    table = fit.positions()
    return table.loc[(table["time"] == time) & (table["group"] == AWKWARD_GROUPS[0]), "x1"]


def settle(page):
    page.wait_for_function("!document.querySelector('.stage')._transitionData._frameQueue?.length")
    page.wait_for_timeout(150)


def test_the_slider_and_play_show_each_periods_positions(open_page, report, fit):
    page = open_page(report)
    page.get_by_label("Period", exact=True).fill("2")
    expect(page.locator(".period")).to_have_text("2012")
    settle(page)
    np.testing.assert_allclose(drawn(page), first_group(fit, "2012"), atol=1e-3)

    page.get_by_role("button", name="Play").click()
    expect(page.locator(".period")).to_have_text("2014")
    expect(page.get_by_role("button", name="Play")).to_be_visible()
    settle(page)
    np.testing.assert_allclose(drawn(page), first_group(fit, "2014"), atol=1e-3)


def test_search_ignores_accents_and_draws_the_trail(open_page, report, fit):
    page = open_page(report)
    page.get_by_label("Find by name").fill("michal zolc")
    expect(page.locator(".found")).to_contain_text("Michał Żółć")
    settle(page)
    path = fit.positions().query("label == 'Michał Żółć'")["x1"]
    np.testing.assert_allclose(drawn(page, "trail"), path, atol=1e-3)

    page.get_by_label("Find by name").fill("nobody")
    expect(page.locator(".found")).to_have_text("No name matches.")
    settle(page)
    assert drawn(page, "trail") == []


def test_markup_in_labels_stays_text_in_the_legend_and_on_hover(open_page, report):
    page = open_page(report)
    page.get_by_label("Find by name").fill(MARKUP)
    settle(page)
    page.locator(".scatterlayer .trace:has(.errorbar) .point").hover(force=True)
    hover = page.locator(".hovertext")
    for text in (MARKUP, AWKWARD_GROUPS[0], "SD"):
        expect(hover).to_contain_text(text)
    expect(page.locator(".legendtext")).to_have_text(list(AWKWARD_GROUPS))
    assert page.evaluate("window.injected") is None


def test_a_phone_needs_no_sideways_scrolling_and_shows_every_figure(open_page, report):
    page = open_page(report, width=360)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 10


def test_the_report_of_the_congress_network_finds_its_members(open_page, real_data, tmp_path):
    network = hc.example("congress-hashtags")
    fit = hc.CLSNA().fit(network, seed=1, chains=1, warmup=20, draws=10)
    hc.report(fit, tmp_path / "report.html")
    page = open_page(tmp_path / "report.html")
    page.get_by_label("Find by name").fill(network.labels[100])
    settle(page)
    path = fit.positions().query("node == @network.nodes[100]")["x1"]
    np.testing.assert_allclose(drawn(page, "trail"), path, atol=1e-3)


def test_parties_are_named_on_the_map_as_text(open_page, tmp_path):
    hc.report(membership_fit(), tmp_path / "report.html")
    page = open_page(tmp_path / "report.html", width=360)
    names = page.locator(".textpoint").all_text_contents()
    assert set(AWKWARD_GROUPS) <= set(names)
    assert any(name.startswith("</script><img") for name in names)
    expect(page.locator(".legendtext").last).to_have_text("(party)")
    assert page.evaluate("window.injected") is None


def test_the_paths_of_the_sejm_can_be_played_and_searched(open_page, real_data, tmp_path):
    network = hc.read_memberships(
        real_data / "sejm" / "memberships_term7.csv",
        period="year",
        aliases=Path(__file__).parents[2] / "docs/examples/sejm_term_7_aliases.csv",
        unaffiliated=["niez."],
    )
    fit = hc.LatentPath().fit(network, seed=1, chains=1, warmup=20, draws=10)
    hc.report(fit, tmp_path / "report.html")
    page = open_page(tmp_path / "report.html", width=360)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    page.get_by_label("Period", exact=True).fill("2")
    expect(page.locator(".period")).to_have_text("2013")
    page.get_by_role("button", name="Play").click()
    expect(page.locator(".period")).to_have_text("2015")
    page.get_by_label("Find by name").fill("achinger elzbieta")
    settle(page)
    path = fit.positions().query("label == 'Achinger Elżbieta'")["x1"]
    np.testing.assert_allclose(drawn(page, "trail"), path, atol=1e-3)


def senate_spectrum(folder):
    votes = hc.read_votes(
        folder / "senate111/S111_votes.csv", nodes=folder / "senate111/S111_members.csv"
    )
    return hc.Spectrum(as_published=True, draws=40).fit(votes, seed=1)


def figures_in_the_news(folder):
    articles = hc.read_articles(folder / "news2017/NewsArticles.zip", keywords=["Korea"])
    return hc.key_figures(articles, shuffles=0, seed=1)


@pytest.mark.parametrize("analyse", [senate_spectrum, figures_in_the_news])
def test_other_reports_of_real_data_open_on_a_phone(open_page, real_data, tmp_path, analyse):
    hc.report(analyse(real_data), tmp_path / "report.html")
    page = open_page(tmp_path / "report.html", width=360)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert set(page.evaluate("[...document.images].map(image => image.naturalWidth > 0)")) == {True}
