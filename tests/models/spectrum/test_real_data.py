"""Raw files against scores that others published for the same members."""

import pytest

import hemicycle as hc

PUBLISHED = hc.Spectrum(as_published=True, draws=40, scale_followers=False)


@pytest.fixture(scope="module")
def senate(real_data):
    folder = real_data / "senate111"
    return hc.read_votes(folder / "S111_votes.csv", nodes=folder / "S111_members.csv")


def test_the_senate_as_published(senate):
    fit = PUBLISHED.fit(senate, seed=1)
    statistics = fit.fit_statistics().iloc[0]
    assert (statistics["members"], round(statistics["first_eigenvalue_share"], 3)) == (91, 0.872)
    assert fit.table("agreement")["tau"][0] == pytest.approx(0.798, abs=0.001)


def test_the_senate_by_default_from_either_file(senate, real_data):
    fit = hc.Spectrum().fit(senate, seed=1)
    overall = fit.table("agreement").iloc[0]
    assert (overall["members"], overall["reversed"]) == (107, False)
    assert overall["tau"] >= 0.80
    fixed = hc.read_votes(real_data / "senate111" / "sen111kh.ord")
    assert (fixed.nodes, fixed.items) == (senate.nodes, senate.items)
    assert (fixed.choices != senate.choices).sum() == 3  # the two files themselves differ there
    both = fit.positions().merge(hc.Spectrum().fit(fixed, seed=1).positions(), on="node")
    assert len(both) == 107
    assert (abs(both["position_x"] - both["position_y"]) < both["sd_x"]).all()


def test_followers_against_barbera_and_against_nays(senate, real_data):
    folder = real_data / "us_followers"
    follows = hc.read_follows(
        folder / "follows.csv.gz",
        nodes=folder / "accounts.csv",
        aliases=folder / "senator_aliases.csv",
        covariates=["barbera_ideal_point"],
    )
    alone = hc.Spectrum(draws=40, against="barbera_ideal_point").fit(follows, seed=1)
    assert alone.table("agreement")["tau"][0] == pytest.approx(0.83, abs=0.005)
    both = hc.agreement(PUBLISHED.fit(senate, follows, seed=1))
    assert both.table["members"][0] == 31
    assert both.tau == pytest.approx(0.71, abs=0.01)


def test_korea_where_nays_are_rare(real_data):
    votes = hc.read_votes(
        real_data / "korea22" / "roll_calls.rda",
        nodes=real_data / "korea22" / "ideal_points_22.csv",
        codes={"yea": "찬성", "nay": "반대", "abstain": "기권", "absent": "불참"},
        covariates=["coord1D"],
    )
    table = hc.Spectrum(against="coord1D").fit(votes, seed=1).table("agreement")
    overall, largest = table.nlargest(2, "members")["tau"]
    assert overall >= 0.90
    assert largest >= 0.80
