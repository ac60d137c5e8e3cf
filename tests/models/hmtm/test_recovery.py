"""Known breaks are found, and nothing else is."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

from hemicycle import HMTM, Network, simulate_regimes

SHORT = {"seed": 1, "chains": 1, "warmup": 20, "draws": 20}
COUNTS = {"counts": True, "within": 6, "between": 1}


def selected(network, **settings):
    breaks = HMTM(**settings).fit(network, **SHORT).breaks()
    return tuple(breaks["time"][breaks["selected"]])


def rosters(*parties):
    ties = [(p[:, None] == p) & ~np.eye(len(p), dtype=bool) for p in map(np.array, parties)]
    layers = tuple(sparse.csr_array(layer.astype(float)) for layer in ties)
    return Network(nodes=range(len(parties[0])), periods=range(1, len(parties) + 1), ties=layers)


@pytest.mark.parametrize(
    ("scenario", "settings"),
    [
        ("merge", {"breaks_at": [5]}),
        ("split", {"breaks_at": [12]}),
        ("merge-split", {}),
        ("split-merge", {"turnover": 0.3, "unobserved": 0.1}),
        ("reshuffle", {"breaks_at": [2, 3, 16]}),
        ("merge-split", {"breaks_at": [9, 10], **COUNTS}),
        ("split", {"growth": 10, **COUNTS}),
        ("split", {"persistence": 0.85, "abrupt": True}),
        ("reshuffle", {"persistence": 0.85, "nodes": 75}),
        ("constant", {}),
        ("constant", {"persistence": 0.85}),
        ("constant", {"growth": 10}),
        ("constant", {"growth": 10, "persistence": 0.85, "activity_sd": 0.7, **COUNTS}),
    ],
)
def test_the_default_finds_the_true_breaks(scenario, settings):
    truth = simulate_regimes(scenario, seed=5, **{"nodes": 45, "periods": 16, **settings})
    assert selected(truth.network) == truth.breaks


def test_without_its_allowance_persistence_does_give_false_breaks():
    network = simulate_regimes("constant", persistence=0.85, within=0.4, seed=5).network
    assert selected(network) == ()
    assert selected(network, persistence=False) != ()


@pytest.mark.parametrize(
    "settings",
    [
        {"correction": "modularity"},
        {"correction": "none", "rank": 3},
        {"errors": "student"},
        {"rank": 1},
        {"rank": 4},
        {"breaks": 1, "stay": (2, 0.1)},
    ],
)
def test_other_settings_find_a_plain_break(settings):
    truth = simulate_regimes("reshuffle", periods=10, breaks_at=[4], within=0.8, seed=2)
    assert selected(truth.network, **settings) == truth.breaks


def test_two_periods_are_enough():
    assert selected(simulate_regimes("reshuffle", nodes=60, periods=2, seed=1).network) == ("2",)


def test_more_than_ten_breaks_are_found():
    truth = simulate_regimes("reshuffle", periods=39, breaks_at=range(4, 39, 3), within=0.8, seed=1)
    assert selected(truth.network) == truth.breaks


def test_in_rosters_a_mass_switch_is_a_break_and_a_new_largest_party_is_not():
    level, tipped = [0] * 51 + [1] * 50, [0] * 50 + [1] * 51
    split = [0] * 25 + [2] * 25 + [1] * 51
    assert selected(rosters(*[level] * 3, *[tipped] * 3, *[split] * 3)) == ("7",)


def test_a_break_in_an_empty_stretch_is_dated_where_ties_resume():
    network = simulate_regimes("reshuffle", periods=12, breaks_at=[6], seed=1).network
    ties = [layer * (period not in (0, 5, 6)) for period, layer in enumerate(network.ties)]
    assert selected(replace(network, ties=tuple(ties))) == ("8",)


def news_with_a_round_up(seed):
    """Each article ties all whom it names. Nothing changes, but one of them names 25 people."""
    rng, ties = np.random.default_rng(seed), []
    fame = rng.lognormal(0, 1, 100)
    for period in range(10):
        named = rng.random((80, 100)) < fame / fame.sum() * rng.lognormal(0.7, 0.7, (80, 1))
        if period == 5:
            named[0] = rng.permutation(100) < 25
        counts = named.T.astype(float) @ named
        ties.append(sparse.csr_array(counts * (1 - np.eye(100))))
    return Network(nodes=range(100), periods=range(1, 11), ties=tuple(ties))


def test_a_round_up_article_is_no_regime():
    assert selected(news_with_a_round_up(0)) == ()
