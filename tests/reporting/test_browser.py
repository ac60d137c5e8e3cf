"""Reports in a real browser. `open_page` fails a test on any console error or request."""

from dataclasses import replace
from pathlib import Path

import pytest
from playwright.sync_api import expect
from reporting.fits import AWKWARD_GROUPS, MARKUP, membership_fit, short_fit

import hemicycle as hc

PHONE = 360
BRIEF = {"seed": 1, "chains": 1, "warmup": 20, "draws": 10}
COLOUR_AT = """([x, y]) => {
    const canvas = document.querySelector('.stage canvas');
    return [...canvas.getContext('2d').getImageData(...canvas.plane.pixel(x, y), 1, 1).data];
}"""
RECORD_LABELS = """() => {
    const pen = CanvasRenderingContext2D.prototype, write = pen.fillText;
    window.written = [];
    pen.fillText = function (...given) { written.push(given[0]); write.apply(this, given); };
}"""


@pytest.fixture(scope="module")
def fit():
    return short_fit(breaks="auto")


@pytest.fixture(scope="module")
def report(fit, tmp_path_factory):
    return written(fit, tmp_path_factory.mktemp("browser"))


def written(result, folder):
    hc.report(result, folder / "report.html")
    return folder / "report.html"


def place(fit, label, time):
    table = fit.positions()
    return table.loc[(table["label"] == label) & (table["time"] == time), ["x1", "x2"]].iloc[0]


def expect_ring(page, point):
    """Wait until the ring's opaque white centre is drawn at the point."""
    page.wait_for_function(
        f"point => String(({COLOUR_AT})(point)) === '255,255,255,255'", arg=list(point)
    )


def pixel(page, point):
    across, down = page.evaluate(
        "point => document.querySelector('.stage canvas').plane.pixel(...point)", list(point)
    )
    return {"x": across, "y": down}


def use_the_controls(page, fit, label, typed):
    """Search, move the slider and play, and see that the node is drawn where the fit has it."""
    *_, before, last = (period.label for period in fit.network.periods)
    page.get_by_label("Find by name").fill(typed)
    page.get_by_label("Period", exact=True).fill(str(len(fit.network.periods) - 2))
    expect(page.locator(".found")).to_contain_text(f"{label} in {before}")
    expect_ring(page, place(fit, label, before))
    page.get_by_role("button", name="Play").click()
    expect(page.locator(".period")).to_have_text(last)
    expect_ring(page, place(fit, label, last))
    expect(page.get_by_role("button", name="Play")).to_be_visible()


def assert_fits_a_phone(page):
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE
    assert set(page.evaluate("[...document.images].map(image => image.naturalWidth > 0)")) == {True}
    assert page.evaluate("window.injected") is None


def test_the_controls_work_and_search_ignores_accents(open_page, report, fit):
    page = open_page(report)
    use_the_controls(page, fit, "Michał Żółć", "michal zolc")
    assert page.evaluate(COLOUR_AT, list(place(fit, "Michał Żółć", "2010")))[3] == 255  # the trail
    page.get_by_label("Find by name").fill("nobody")
    expect(page.locator(".found")).to_have_text("No name matches.")


def test_markup_in_labels_stays_text_in_the_legend_and_on_hover(open_page, report, fit):
    page = open_page(report)
    page.get_by_label("Find by name").fill(MARKUP)
    page.locator(".stage canvas").hover(position=pixel(page, place(fit, MARKUP, "2014")))
    for text in (MARKUP, AWKWARD_GROUPS[0], "SD"):
        expect(page.locator(".tip")).to_contain_text(text)
    expect(page.locator(".legend button")).to_have_text(list(AWKWARD_GROUPS))
    assert page.evaluate("window.injected") is None


def test_a_drag_zooms_in_and_the_legend_hides_groups(open_page, report, fit):
    page = open_page(report)
    canvas, scale = page.locator(".stage canvas"), "canvas => canvas.plane.scale"
    opening = canvas.evaluate(scale)
    canvas.drag_to(
        canvas, source_position={"x": 300, "y": 200}, target_position={"x": 400, "y": 300}
    )
    assert canvas.evaluate(scale) > 4 * opening
    page.get_by_role("button", name="Reset view").click()
    assert canvas.evaluate(scale) == opening

    page.get_by_label("Find by name").fill(MARKUP)
    for button in page.locator(".legend button").all():
        button.click()
    canvas.hover(position=pixel(page, place(fit, MARKUP, "2014")))
    expect(page.locator(".tip")).to_be_hidden()


def test_a_phone_needs_no_sideways_scrolling_and_shows_every_figure(open_page, report):
    page = open_page(report, width=PHONE)
    assert_fits_a_phone(page)
    assert page.locator("img").count() == 11


def test_parties_are_named_on_the_map_as_text(open_page, tmp_path):
    page = open_page(written(membership_fit(), tmp_path))
    page.evaluate(RECORD_LABELS)
    page.get_by_label("Period", exact=True).fill("1")
    names = page.evaluate("written")
    assert set(AWKWARD_GROUPS) <= set(names)
    assert any(name.startswith("</script><img") for name in names)
    expect(page.locator(".legend button").last).to_have_text("(party)")
    assert page.evaluate("window.injected") is None


def test_polarization_in_congress(open_page, real_data, tmp_path):
    network = hc.example("congress-hashtags").between("2017", "2020")
    fit = hc.CLSNA().fit(network, **BRIEF)
    page = open_page(written(fit, tmp_path), width=PHONE)
    assert_fits_a_phone(page)
    use_the_controls(page, fit, network.labels[100], network.labels[100])


def test_paths_in_the_sejm(open_page, real_data, tmp_path):
    network = hc.read_memberships(
        real_data / "sejm" / "memberships_term7.csv",
        period="year",
        aliases=Path(__file__).parents[2] / "docs/examples/sejm_term_7_aliases.csv",
        unaffiliated=["niez."],
    )
    fit = hc.LatentPath().fit(network, **BRIEF)
    page = open_page(written(fit, tmp_path), width=PHONE)
    assert_fits_a_phone(page)
    use_the_controls(page, fit, "Achinger Elżbieta", "achinger elzbieta")


def test_regimes_in_the_korean_assembly(open_page, real_data, tmp_path):
    roster = hc.read_memberships(real_data / "korea17/17th_Party.csv", wide=True, period="quarter")
    network = roster.project().between("2006-Q3", "2007-Q4").threshold(0)
    network = network.keep_nodes(network.nodes[::4])
    network = replace(network, labels=tuple(f"{MARKUP}$a_{label}" for label in network.labels))
    page = open_page(written(hc.HMTM().fit(network, **BRIEF), tmp_path), width=PHONE)
    assert_fits_a_phone(page)
    expect(page.locator(".headline")).to_contain_text("regime began in 2007")
    expect(page.locator("main")).to_contain_text(MARKUP)


def test_the_spectrum_of_the_senate(open_page, real_data, tmp_path):
    folder = real_data / "senate111"
    votes = hc.read_votes(folder / "S111_votes.csv", nodes=folder / "S111_members.csv")
    result = hc.Spectrum(as_published=True, draws=40).fit(votes, seed=1)
    page = open_page(written(result, tmp_path), width=PHONE)
    assert_fits_a_phone(page)
    expect(page.locator("main")).to_contain_text("COBURN")


def test_key_figures_in_the_news(open_page, real_data, tmp_path):
    articles = hc.read_articles(real_data / "news2017/NewsArticles.zip", keywords=["Korea"])
    page = open_page(written(hc.key_figures(articles, shuffles=0, seed=1), tmp_path), width=PHONE)
    assert_fits_a_phone(page)
    expect(page.locator(".headline")).to_contain_text("Donald Trump")
