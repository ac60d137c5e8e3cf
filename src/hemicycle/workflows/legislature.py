"""One simulated legislature, with its ties, cosponsorships, votes, followers and news."""

from dataclasses import dataclass, replace
from datetime import date, timedelta
from itertools import cycle, product

import numpy as np
import pandas as pd
from scipy import sparse

from hemicycle.data.articles import Articles
from hemicycle.data.network import Network
from hemicycle.data.periods import calendar_periods
from hemicycle.io.articles import read_articles
from hemicycle.models.clsna.simulation import simulate_clsna
from hemicycle.models.key_figures.simulation import simulate_articles
from hemicycle.models.latent.simulation import Simulation
from hemicycle.models.spectrum import simulation as spectrum
from hemicycle.tasks import random_stream

_GIVEN = (
    "Ada",
    "Basil",
    "Clara",
    "Edgar",
    "Flora",
    "Hugo",
    "Iris",
    "Jasper",
    "Mabel",
    "Otto",
    "Vera",
)
_STEMS = ("Fable", "Mock", "Sham", "Figment", "Faux", "Myth", "Yarn", "Whimsy", "Proxy", "Dream")
_ENDINGS = ("wick", "worth", "ford", "bury", "combe", "ridge", "field", "stone")
_IN_THE_NEWS = 16
_FIRST_MONDAY, _WEEKS, _WEEKS_BEFORE_CHANGE = date(2031, 1, 6), 12, 7
_MONTHS_BEFORE_SPLIT, _FACTION = 7, 18
_COSPONSORING_WITHIN, _COSPONSORING_BETWEEN = 0.35, 0.08


@dataclass(frozen=True)
class Legislature:
    """The records that an analyst would have, and the truth behind them."""

    ties: Simulation
    chamber: spectrum.Simulation
    articles: Articles
    in_the_news: tuple[str, ...]
    news_change: date  # the first day on which other people appear together
    cosponsorships: Network
    faction: tuple[str, ...]  # the nodes that break with the first party
    split: str  # the first month in which they keep to themselves


def simulated_legislature(seed: int) -> Legislature:
    """Two parties of unequal size and cohesion, which repel each other.

    Members vote and are followed by their last positions, along the line between the parties.
    """
    surnames = [stem + ending for ending, stem in product(_ENDINGS, _STEMS)]
    names = tuple(f"{given} {surname}" for given, surname in zip(cycle(_GIVEN), surnames))
    ties = simulate_clsna(
        "polarization", nodes=len(names), periods=8, seed=seed, groups={"A": 0.55, "B": 0.45}
    )
    network = replace(ties.network, labels=names)
    party, last = network.membership[-1], ties.positions[-1]
    axis = last[party == 1].mean(axis=0) - last[party == 0].mean(axis=0)
    places = pd.Series(last @ axis / np.linalg.norm(axis), names)
    chamber = spectrum.simulate_spectrum(
        places, groups=[network.groups[code] for code in party], seed=seed + 1
    )
    known = np.linspace(0, len(names) - 1, _IN_THE_NEWS).round().astype(int)
    in_the_news = tuple(names[member] for member in known)
    news = simulate_articles(
        in_the_news,
        weeks=_WEEKS,
        change_at=_WEEKS_BEFORE_CHANGE,
        circles=(party[known].tolist(), (np.arange(len(known)) % 2).tolist()),
        start=_FIRST_MONDAY,
        seed=seed + 2,
    )
    change = _FIRST_MONDAY + timedelta(weeks=_WEEKS_BEFORE_CHANGE)
    ties = ties._replace(network=network)
    rebels = np.flatnonzero(party == 0)[:_FACTION]
    bills = _cosponsorships(network, rebels, seed + 3)
    faction = tuple(network.nodes[member] for member in rebels)
    split = bills.periods[_MONTHS_BEFORE_SPLIT].label
    return Legislature(
        ties, chamber, read_articles(news), in_the_news, change, bills, faction, split
    )


def _cosponsorships(members: Network, rebels: np.ndarray, seed: int) -> Network:
    """A year of monthly ties, mostly within camps. Part way, the rebels form a camp."""
    year, rng = _FIRST_MONDAY.year, random_stream(seed)
    months = calendar_periods(date(year, 1, 1), date(year, 12, 31), "month")
    parties = np.tile(members.membership[-1], (len(months), 1))
    camps = parties.copy()
    camps[_MONTHS_BEFORE_SPLIT:, rebels] = len(members.groups)
    ties = []
    for camp in camps:
        chance = np.where(camp[:, None] == camp, _COSPONSORING_WITHIN, _COSPONSORING_BETWEEN)
        upper = np.triu(rng.random(chance.shape) < chance, 1)
        ties.append(sparse.csr_array(upper | upper.T, dtype=float))
    network = Network(
        nodes=members.nodes,
        labels=members.labels,
        periods=months,
        ties=tuple(ties),
        unobserved=(members.unobserved[-1],) * len(months),
        present=np.ones(parties.shape, bool),
        groups=members.groups,
        membership=parties,
    )
    return network.after("simulate", {"seed": seed, "notes": ["These data are simulated."]})
