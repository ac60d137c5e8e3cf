"""`Spectrum` from end to end, on chambers whose truth is known."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import hemicycle as hc
from hemicycle.data.votes import ABSENT, NAY, UNSEATED, YEA, without_ties
from hemicycle.errors import InputError, ModelError
from hemicycle.models.spectrum.simulation import simulate_spectrum

QUICK = hc.Spectrum(draws=100)
SCALING = replace(QUICK, method="scaling")


@pytest.fixture(scope="module")
def made():
    return simulate_spectrum(30, items=150, followers=1500, audience_lean=0.6, seed=1)


@pytest.fixture(scope="module")
def fit(made):
    return QUICK.fit(made.votes, made.follows, seed=1)


def votes_of(choices, **fields):
    choices = np.array(choices)
    nodes = [f"m{n}" for n in range(len(choices))]
    members = without_ties(nodes=nodes, periods=fields.pop("periods", ["all"]))
    return hc.Votes(members=members, items=range(choices.shape[1]), choices=choices, **fields)


def same_tables(first, second):
    assert first.tables().keys() == second.tables().keys()
    for name, table in first.tables().items():
        pd.testing.assert_frame_equal(table, second.tables()[name], check_exact=True)


def test_both_bases_recover_the_truth_and_agree(made, fit):
    for basis, least in (("votes", 0.85), ("follows", 0.7)):
        found = hc.agreement(fit.positions(basis), made.positions)
        assert found.tau > least
        assert not found.table["reversed"].any()
    pd.testing.assert_frame_equal(hc.agreement(fit).table, fit.table("agreement"))
    assert "agree more than by chance" in str(fit)


def test_ideal_point_intervals_cover():
    scores = []
    for seed in range(3):
        made = simulate_spectrum(70, items=120, followers=1, seed=seed)
        members = hc.Spectrum().fit(made.votes, seed=seed).positions()
        truth = made.positions[members["node"]].to_numpy()
        centre = (members["lower"] + members["upper"]) / 2
        scores += list(((truth - truth.mean()) / truth.std() - centre) / members["sd"])
    assert np.mean(np.abs(scores) < 1.96) > 0.9
    assert np.std(scores) > 0.65  # and not by being wide


def test_bootstrap_errors_match_the_spread_over_samples(made):
    model = replace(SCALING, scale_followers=False, draws=60)
    samples = [
        simulate_spectrum(made.positions, items=150, followers=800, seed=s) for s in range(6)
    ]
    tables = pd.concat(model.fit(s.votes, s.follows, seed=1).positions() for s in samples)
    members = tables.groupby(["basis", "node"])
    ratios = members["position"].var().groupby("basis").mean() ** 0.5
    ratios /= (tables["sd"] ** 2).groupby(tables["basis"]).mean() ** 0.5
    np.testing.assert_allclose(ratios, 1, atol=0.2)


def test_two_dimensions_are_recovered_in_order():
    rng = np.random.default_rng(0)
    truth, slopes = rng.normal(size=(40, 2)), rng.normal(size=(2, 200)) * [[4], [1.5]]
    votes = votes_of(np.where(truth @ slopes > rng.logistic(size=(40, 200)), YEA, NAY))
    found = replace(QUICK, dimensions=2).fit(votes, seed=1).positions().set_index("node")
    found = found.loc[list(votes.nodes)]
    for axis, column in enumerate(["position", "position_2"]):
        assert abs(np.corrcoef(found[column], truth[:, axis])[0, 1]) > 0.93
    assert found["sd_2"].median() > found["sd"].median()


def test_the_audience_is_the_mean_of_whom_it_follows(made, fit):
    accounts = fit.positions("follows").set_index("node")
    edges = made.follows.edge_table()
    expected = edges["source"].map(accounts["position"]).groupby(edges["target"]).mean()
    followers = fit.table("followers").set_index("follower")
    np.testing.assert_allclose(followers["position"], expected[followers.index], atol=1e-12)
    assert followers["direct_position"].corr(followers["position"]) > 0.9

    audience = fit.table("audience").set_index("statistic")["estimate"]
    divide = accounts.groupby("group")["position"].median().mean()
    assert audience["minority_share"] == pytest.approx((expected > divide).mean())
    assert "the audience reverses majority and minority" in " ".join(fit.finding())

    drivers = fit.table("drivers")
    assert drivers["pull"].sum() == pytest.approx(expected.mean() - divide)
    rest = edges[edges["source"] != drivers["node"][0]]
    without = rest["source"].map(accounts["position"]).groupby(rest["target"]).mean()
    assert drivers["minority_share_without"][0] == pytest.approx((without > divide).mean())


def test_an_audience_on_the_majority_side_is_no_reversal():
    made = simulate_spectrum(20, followers=500, audience_lean=-0.5, seed=1)
    assert "does not reverse" in " ".join(QUICK.fit(made.follows, seed=1).finding())


def test_random_followers_score_zero_at_every_degree_only_under_the_right_null():
    made = simulate_spectrum(
        16, groups=list("AAAAAAAABBBBBCCC"), followers=8000, homophily=0, seed=2
    )
    model = replace(QUICK, scale_followers=False)
    fit = model.fit(made.follows, seed=1)
    table = fit.table("partisanship").set_index("degree")
    assert np.isnan(table["z"][16])  # following everyone leaves no choice
    assert (table["z"].abs() * np.sqrt(table["followers"])).max() < 3.5
    assert "No spectrum was found" in fit.finding()[0]
    published = replace(model, as_published=True).fit(made.follows, seed=1).table("partisanship")
    assert (published["z"][published["degree"] >= 12] < -0.5).all()


def test_random_votes_have_no_spectrum():
    fit = QUICK.fit(simulate_spectrum(30, items=80, sharpness=0, seed=1).votes, seed=1)
    assert len(fit.finding()) == 1
    assert "No spectrum was found" in fit.finding()[0]


def test_workers_and_storage_change_nothing(made, fit, tmp_path):
    with ThreadPoolExecutor(3) as pool:
        same_tables(fit, QUICK.fit(made.follows, made.votes, seed=1, executor=pool))
    fit.save(tmp_path / "result.nc")
    loaded = hc.load(tmp_path / "result.nc")
    same_tables(fit, loaded)
    assert (loaded.run, loaded.finding()) == (fit.run, fit.finding())
    np.testing.assert_array_equal(loaded.votes.choices, made.votes.choices)
    assert loaded.follows.fingerprint() == made.follows.fingerprint()
    assert json.loads(json.dumps(fit.run, allow_nan=False))["seed"] == 1


def test_names_and_order_of_members_change_nothing(made, fit):
    order, old = np.random.default_rng(0).permutation(30), made.votes.members
    names = [f"renamed {n}" for n in range(30)]
    members = replace(old, nodes=names, labels=(), membership=old.membership[:, order])
    votes = replace(made.votes, members=members, choices=made.votes.choices[order])
    found = QUICK.fit(votes, seed=1).positions().drop(columns=["node", "label"])
    pd.testing.assert_frame_equal(found, fit.positions("votes").drop(columns=["node", "label"]))


def test_left_turns_both_bases(made, fit):
    turned = replace(QUICK, left="Right").fit(made.votes, made.follows, seed=2).positions()
    both = turned.merge(fit.positions(), on=["basis", "node"])
    np.testing.assert_allclose(both["position_x"], -both["position_y"])
    with pytest.raises(ModelError, match="did you mean 'Right'"):
        replace(SCALING, left="right").fit(made.votes)


def test_common_members_are_all_that_either_basis_uses(made):
    votes = replace(made.votes, choices=made.votes.choices * (np.arange(30) > 0)[:, None])
    follows = made.follows.keep_nodes(made.votes.nodes[:25])
    fit = replace(SCALING, common_members=True).fit(votes, follows, seed=1)
    for basis in fit.bases:
        assert set(fit.positions(basis)["node"]) == set(votes.nodes[1:25])
    assert "5 members with no account" in " ".join(fit.notes)


def test_the_stated_rules_are_applied_and_counted(made):
    choices = made.votes.choices.copy()
    choices[0, 10:], choices[1, :100] = UNSEATED, UNSEATED
    choices[2] = np.where(choices[2] == NAY, ABSENT, YEA)
    choices[:, 140:] = np.where(choices[:, 140:] == UNSEATED, UNSEATED, YEA)
    votes = replace(made.votes, choices=choices)

    def outcome(model):
        fit = model.fit(votes, seed=1)
        left_out = set(votes.nodes) - set(fit.positions()["node"])
        return left_out, " ".join(fit.run["bases"]["votes"]["notes"])

    left_out, notes = outcome(QUICK)
    assert left_out == {"member 1"}
    assert "1 member with fewer than 20 yeas and nays" in notes
    left_out, notes = outcome(SCALING)
    assert left_out == {"member 3"}
    assert "Projected 2 members" in notes
    assert f"No nay was cast on {np.sum(~(choices == NAY).any(axis=0))} roll calls" in notes
    left_out, notes = outcome(replace(QUICK, as_published=True))
    assert left_out == {"member 1", "member 2", "member 3"}
    assert "2 members not seated for every vote" in notes


@pytest.mark.parametrize("model", [QUICK, SCALING])
def test_periods_are_aligned_and_show_who_moved(model):
    before = np.linspace(-2, 2, 24)
    after = np.where(np.arange(24) == 3, 1.5, before)
    parts = [simulate_spectrum(x, items=120, seed=s).votes for s, x in enumerate([before, after])]
    votes = votes_of(
        np.hstack([part.choices for part in parts]),
        periods=["2010", "2011", "2012"],
        item_periods=np.repeat([0, 2], 120),
    )
    fit = replace(model, left="m0").fit(votes, seed=1)
    moves = fit.positions(by_period=True).pivot(index="node", columns="time", values="position")
    change = moves["2012"] - moves["2010"]
    assert change["m3"] > 2 * change.drop("m3").abs().max()
    assert "of their own: '2011'" in " ".join(fit.run["bases"]["votes"]["notes"])
    assert len(votes.between(2012, None).items) == 120


@pytest.mark.parametrize("model", [QUICK, SCALING])
def test_two_perfect_blocs_tie_within(model):
    fit = model.fit(votes_of(np.kron([[YEA, NAY], [NAY, YEA]], np.ones((5, 10), int))), seed=1)
    members = fit.positions()
    assert members["rank"].tolist() == [1] * 5 + [6] * 5
    assert np.isfinite(members[["lower", "upper"]]).all(axis=None)


@pytest.mark.parametrize("model", [QUICK, SCALING])
@pytest.mark.parametrize(
    "choices",
    [[[YEA]], [[YEA, NAY], [NAY, YEA]], np.full((5, 5), YEA), np.full((5, 5), NAY), [[ABSENT]] * 4],
)
def test_too_little_is_refused_with_the_minimum(model, choices):
    with pytest.raises(ModelError, match="at least 3 members and 2 contested votes"):
        model.fit(votes_of(choices))


@pytest.mark.parametrize("model", [QUICK, SCALING])
def test_the_smallest_chamber_finishes(model):
    fit = model.fit(votes_of([[YEA, YEA, NAY], [YEA, NAY, NAY], [NAY, NAY, YEA]]), seed=1)
    assert fit.positions()["node"][1] == "m1"
    assert "No spectrum was found" in fit.finding()[0]


def test_chambers_that_share_no_vote_are_refused(made):
    choices = sparse.block_diag([sparse.coo_array(made.votes.choices[::2])] * 2).toarray()
    with pytest.raises(ModelError, match="2 sets that share no vote"):
        QUICK.fit(votes_of(choices))


@pytest.mark.parametrize(
    "settings", [{"method": "nominate"}, {"dimensions": 0}, {"draws": 2.5}, {"min_minority": 2.5}]
)
def test_bad_settings_are_named(settings):
    with pytest.raises(ModelError, match=next(iter(settings))):
        hc.Spectrum(**settings)


def test_wrong_data_are_refused(made):
    for data in ((), (made.votes, made.votes), (made.votes.members,), ("votes.csv",)):
        with pytest.raises(ModelError, match="read_votes"):
            QUICK.fit(*data)
    with pytest.raises(ModelError, match="No nodes table has a numeric column 'age'"):
        replace(QUICK, against="age").fit(made.votes)
    with pytest.raises(InputError, match="whole numbers from 0 to 4"):
        votes_of([[9]])
