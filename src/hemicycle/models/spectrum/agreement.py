"""How far two orderings of the same members agree."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from hemicycle.data.groups import NOT_GROUPS
from hemicycle.data.wording import listed, natural_sorted, tidy
from hemicycle.errors import ModelError
from hemicycle.models.spectrum.job import FEWEST_MEMBERS

if TYPE_CHECKING:
    from hemicycle.models.spectrum.result import SpectrumResult

    type Ordering = SpectrumResult | pd.DataFrame | pd.Series | Mapping[object, float]

OVERALL = "(all)"


@dataclass(frozen=True, eq=False, repr=False)
class Agreement:
    """Kendall's τ between two orderings.

    Attributes
    ----------
    table
        A row for all members, then one for each group: `tau`, its jackknife `se` and 95% interval.
        An axis has no direction of its own, so the second is `reversed` if it runs the other way.
    differences
        Each member's rank in both orderings, those who differ most first.
    """

    table: pd.DataFrame
    differences: pd.DataFrame

    @property
    def tau(self) -> float:
        """Over all members."""
        return float(self.table["tau"].iloc[0])

    def __repr__(self) -> str:
        return self.table.to_string(index=False, float_format="{:.3f}".format)


def agreement(first: "Ordering", second: "Ordering | None" = None) -> Agreement:
    """Set two spectra, or a spectrum and an outside score, against each other.

    Each is a result of one basis, a table from its `positions`, or numbers indexed by member id.
    One result that has both bases is enough.

    >>> agreement(fit, members.set_index("icpsr")["nominate_dim1"]).tau  # doctest: +SKIP
    """
    from hemicycle.models.spectrum.result import SpectrumResult

    if second is None:
        if not isinstance(first, SpectrumResult) or len(first.bases) < 2:
            raise ModelError("Give two orderings, or one result of both votes and follows.")
        first, second = (first.positions(basis) for basis in first.bases)
    sides = [s.positions() if isinstance(s, SpectrumResult) else s for s in (first, second)]
    return compare(*map(_as_table, sides))


def _as_table(side: pd.DataFrame | pd.Series | Mapping[object, float]) -> pd.DataFrame:
    if isinstance(side, pd.DataFrame):
        if not {"basis", "node", "label", "group", "position"} <= set(side.columns):
            raise ModelError("Give a score as numbers by member: table.set_index(ID)[SCORE].")
        if side["basis"].nunique() > 1:
            raise ModelError("That result has two spectra. Choose one: fit.positions('votes').")
        return side
    try:
        scores = pd.Series(side).astype(float)
    except (TypeError, ValueError) as error:
        raise ModelError(f"A score must be a number for each member: {error}.") from error
    ids = [int(id) if isinstance(id, float) and id.is_integer() else id for id in scores.index]
    return score_table(str(scores.name or "score"), [tidy(id) for id in ids], scores.to_numpy())


def score_table(name: str, nodes: list[str], scores: np.ndarray) -> pd.DataFrame:
    """An outside score in the shape of a spectrum."""
    columns = {"basis": name, "node": nodes, "label": nodes, "group": "", "position": scores}
    return pd.DataFrame(columns).dropna(subset="position")


def compare(first: pd.DataFrame, second: pd.DataFrame) -> Agreement:
    """Two tables of positions, matched by `node`. Groups are the first's, else the second's."""
    for side in (first, second):
        if len(repeated := side["node"][side["node"].duplicated()]):
            raise ModelError(f"An ordering has more than one value for {listed(set(repeated))}.")
    both = first.merge(second, on="node", suffixes=("", "_other"))
    if len(both) < FEWEST_MEMBERS:
        raise ModelError(
            f"The two orderings have {len(both)} members in common, and {FEWEST_MEMBERS} are "
            f"needed. One has ids such as {listed(first['node'][:3])}, the other "
            f"{listed(second['node'][:3])}. Join them with --aliases."
        )
    groups = both["group"].where(both["group"] != "", both["group_other"])
    labels = both["label"].where(both["label"] != both["node"], both["label_other"])
    # Members with the same record tie, whatever rounding error says.
    own, other = (_rounded(both[name].to_numpy()) for name in ("position", "position_other"))
    reverse = bool(kendall_tau(own, other)[0] < 0)
    other = -other if reverse else other
    chosen = {OVERALL: np.ones(len(both), bool)} | {
        group: (groups == group).to_numpy() for group in natural_sorted(set(groups) - {*NOT_GROUPS})
    }
    names = {"first": first["basis"].iloc[0], "second": second["basis"].iloc[0]}
    rows = [
        {**names, "group": group, **_estimate(own[inside], other[inside]), "reversed": reverse}
        for group, inside in chosen.items()
        if inside.sum() >= FEWEST_MEMBERS
    ]
    ranks = pd.DataFrame({"rank_first": own, "rank_second": other}).rank()
    differences = pd.DataFrame(
        {**names, "node": both["node"], "label": labels, "group": groups, **ranks}
    ).assign(difference=ranks["rank_second"] - ranks["rank_first"])
    order = np.argsort(-differences["difference"].abs(), kind="stable")
    return Agreement(pd.DataFrame(rows), differences.iloc[order].reset_index(drop=True))


def _rounded(values: np.ndarray) -> np.ndarray:
    return np.round((values - values.min()) / (np.ptp(values) or 1.0), 10)


def kendall_tau(first: np.ndarray, second: np.ndarray) -> tuple[float, float]:
    """τ-b and its jackknife standard error. NaN if either ordering is all ties."""
    count = len(first)
    # Concordant less discordant pairs, then the pairs untied in each ordering, by member.
    pairs = np.empty((3, count))
    for member in range(count):
        one, two = np.sign(first - first[member]), np.sign(second - second[member])
        pairs[:, member] = one @ two, one @ one, two @ two
    totals = pairs.sum(axis=1, keepdims=True) / 2
    score, untied_first, untied_second = np.hstack([totals, totals - pairs])
    with np.errstate(invalid="ignore"):
        taus = score / np.sqrt(untied_first * untied_second)
    return float(taus[0]), float(np.sqrt((count - 1) * taus[1:].var()))


def _estimate(first: np.ndarray, second: np.ndarray) -> dict[str, float]:
    """The interval is symmetric in artanh τ. A perfect τ has no error, and no interval."""
    tau, se = kendall_tau(first, second)
    lower = upper = np.nan
    if se > 0 and abs(tau) < 1:
        margin = stdtrit(len(first) - 1, 0.975) * se / (1 - tau**2)
        lower, upper = np.tanh(np.arctanh(tau) + np.array([-margin, margin]))
    return {"members": len(first), "tau": tau, "se": se or np.nan, "lower": lower, "upper": upper}
