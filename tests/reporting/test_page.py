import re
from base64 import b64decode
from io import BytesIO

import pytest
from fontTools.ttLib import TTFont
from reporting.fits import AWKWARD_GROUPS, MARKUP, awkward_network, short_fit

import hemicycle as hc
from hemicycle.errors import InputError, StorageError
from hemicycle.reporting.content import Chart, content_of


def charts(content):
    return [block.name for block in content.blocks() if isinstance(block, Chart)]


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    path = tmp_path_factory.mktemp("page") / "report.html"
    hc.report(short_fit(breaks="auto"), path)
    return path.read_text(encoding="utf-8")


def test_the_finding_comes_first_then_trust_then_figures_then_methods(page):
    places = [page.index(f'id="{name}"') for name in ("finding", "trust", "section-1", "methods")]
    assert places == sorted(places)


def test_an_unconverged_fit_states_no_finding(page):
    assert "have not converged" in page
    assert "provisional" in page
    assert "clear evidence" not in page


def test_labels_are_escaped(page):
    assert MARKUP not in page
    assert AWKWARD_GROUPS[0] not in page
    assert "&lt;i&gt;Lewica&lt;/i&gt;" in page


def test_a_search_for_breaks_gets_its_figures(page):
    assert {"breaks", "forces_over_time", "persistence"} <= set(re.findall(r'"figure-(\w+)"', page))


def test_a_model_without_forces_in_one_dimension_shows_neither_forces_nor_a_plane():
    content = content_of(short_fit(forces="none", dimensions=1))
    ties = ["densities", "distances", "tie_probabilities"]
    assert charts(content) == ["trajectories", *ties, "checks", "traces"]
    assert "random walk" in content.methods[0]


def test_methods_state_the_published_conventions():
    method = content_of(short_fit(as_published=True, breaks_at=("2013",))).methods[0]
    for convention in ("fixed at 1", "likelihood twice", "those of the paper", "change at 2013"):
        assert convention in method


def test_a_report_never_replaces_a_file_unasked(tmp_path):
    path = tmp_path / "report.html"
    path.write_text("mine")
    with pytest.raises(StorageError, match="already exists"):
        hc.report(short_fit(breaks="auto"), path)
    assert path.read_text() == "mine"


def test_a_network_has_no_report(tmp_path):
    with pytest.raises(InputError, match="Fit a model first"):
        hc.report(awkward_network(), tmp_path / "report.html")
    assert not list(tmp_path.iterdir())


def test_the_page_carries_its_own_korean_letters(page):
    font = TTFont(BytesIO(b64decode(re.search(r"font/ttf;base64,([^)]+)", page)[1])))
    assert set(map(ord, "김철수국민의힘")) <= set(font.getBestCmap())
