"""A spectrum in words that go no further than the evidence."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from hemicycle.data.groups import NOT_GROUPS
from hemicycle.data.wording import counted
from hemicycle.inference.sentences import capitalised, in_series
from hemicycle.models.spectrum.agreement import OVERALL

if TYPE_CHECKING:
    from hemicycle.models.spectrum.result import SpectrumResult

FEWEST_FOR_SPACING = 20
SMALL_CHAMBER = (
    f"With fewer than {FEWEST_FOR_SPACING} members, votes fix their order far better than the "
    "distances between them. Rely on the ranks: the intervals of positions may be too narrow."
)
_NAMES = {"votes": "votes", "follows": "followers"}
_MOST_GROUPS = 6


def basis_name(basis: str) -> str:
    """How a basis, or an outside score, is called in a sentence."""
    return _NAMES.get(basis, basis)


def trusted(record: dict[str, Any]) -> bool:
    """Whether a basis has a spectrum worth reading."""
    return record["structured"] and record.get("converged", True)


def finding(result: "SpectrumResult") -> list[str]:
    records = result.run["bases"]
    paragraphs = [_spectrum(result, basis, record) for basis, record in records.items()]
    doubted = [basis for basis, record in records.items() if not trusted(record)]
    if result.run["settings"]["left"] is None and result.bases[0] not in doubted:
        paragraphs[0] += " Which end is called left is a convention, which --left can change."
    if "agreement" in result.table_names:
        differences = result.table("differences").groupby(["first", "second"], sort=False)
        for pair, rows in result.table("agreement").groupby(["first", "second"], sort=False):
            if not set(pair) & set(doubted):
                paragraphs.append(_agreement(rows, differences.get_group(pair)))
    if "follows" in records:
        if "follows" not in doubted:
            paragraphs.append(_audience(result, records["follows"]))
        paragraphs += _partisanship(result, records["follows"])
    return paragraphs


def _spectrum(result: "SpectrumResult", basis: str, record: dict[str, Any]) -> str:
    members = result.positions(basis)
    who = counted(len(members), "member" if basis == "votes" else "account")
    units = counted(record["units"], "roll call" if basis == "votes" else "follower")
    if not record["structured"]:
        return (
            f"No spectrum was found among the {who}: on {units}, the first axis is not clearly "
            f"stronger than in shuffled {_NAMES[basis]}. The positions should not be interpreted."
        )
    if not trusted(record):
        return (
            f"The ideal points of the {who} did not converge, so no finding is stated. Ask for "
            "fewer --dimensions, or use --method scaling."
        )
    if "classified" in record:
        quality = (
            f"The fit gets {record['classified']:.0%} of their yeas and nays right, against "
            f"{record['classified_by_majority']:.0%} from always guessing the winning side."
        )
        quality += f" {SMALL_CHAMBER}" * (len(members) < FEWEST_FOR_SPACING)
    else:
        quality = f"The first axis has {record['eigenvalue_shares'][0]:.0%} of the variation."
    return f"By {units}, the {who} run {_course(members)}. {_groups(members)}{quality}"


def _course(members: pd.DataFrame) -> str:
    """The two ends. A member is named only where the interval of their rank keeps them near it."""
    near = max(len(members) // 10, 1)
    first, last = members.iloc[0], members.iloc[-1]
    if first["rank_upper"] <= near and last["rank_lower"] > len(members) - near:
        return f"from {first['label']} on the left to {last['label']} on the right"
    return "along a spectrum from left to right"


def _groups(members: pd.DataFrame) -> str:
    grouped = members[~members["group"].isin(NOT_GROUPS)].groupby("group")
    sizes = grouped.size().sort_values(ascending=False, kind="stable")
    shown = sizes[sizes > 1].index[:_MOST_GROUPS]
    if len(shown) < 2:
        return ""
    medians = grouped["position"].median()
    order = in_series([f"{name} ({at:z.2f})" for name, at in medians[shown].sort_values().items()])
    left, right = medians[shown[:2]].sort_values().index
    lefts, rights = (grouped.get_group(group)["position"] for group in (left, right))
    mixed = int((lefts >= rights.min()).sum() + (rights <= lefts.max()).sum())
    overlap = f"overlap over {counted(mixed, 'member')}" if mixed else "do not overlap"
    return f"The groups' medians are {order}; the positions of {left} and {right} {overlap}. "


def _tau(row: pd.Series) -> str:
    bounds = f", 95% interval {row['lower']:z.2f} to {row['upper']:z.2f}"
    return f"τ = {row['tau']:z.2f}{bounds if row['se'] > 0 and np.isfinite(row['lower']) else ''}"


def _agreement(rows: pd.DataFrame, differences: pd.DataFrame) -> str:
    overall = rows.iloc[0]
    pair = f"the orders by {basis_name(overall['first'])} and by {basis_name(overall['second'])}"
    if np.isnan(overall["tau"]):
        return f"{capitalised(pair)} cannot be compared, as one of them is all ties."
    perfect = overall["tau"] > 1 - 1e-12
    verdict = "agree more than by chance" if overall["lower"] > 0 else "show no clear agreement"
    text = (
        f"Over {counted(overall['members'], 'member')}, {pair} "
        f"{'are the same' if perfect else verdict} ({_tau(overall)})."
    )
    if perfect:
        return text
    groups = rows[(rows["group"] != OVERALL) & (rows["members"] >= 8)].dropna(subset="tau")
    within = [
        f"within {row['group']}, {_tau(row)}" for _, row in groups.nlargest(3, "members").iterrows()
    ]
    if within:
        text += f" {capitalised('; '.join(within))}."
    most = differences.iloc[0]
    return (
        f"{text} {most['label']} differs most, with ranks {most['rank_first']:g} and "
        f"{most['rank_second']:g} from the left."
    )


def _audience(result: "SpectrumResult", record: dict[str, Any]) -> str:
    audience = result.table("audience").set_index("statistic")
    mean, median = audience.loc["mean"], audience.loc["median", "estimate"]
    text = (
        f"The audience's mean position is {mean['estimate']:z.3f} (95% interval "
        f"{mean['lower']:z.3f} to {mean['upper']:z.3f}) and its median {median:z.3f}, where the "
        "average account is at 0."
    )
    if "sides" not in record:
        return text
    (larger, smaller), sizes = record["sides"], record["side_sizes"]
    share = audience.loc["minority_share"]
    text += (
        f" Of the followers, {share['estimate']:.0%} (95% interval {share['lower']:.0%} to "
        f"{share['upper']:.0%}) stand on the side of {smaller}, which has {sizes[1]:,.0f} "
        f"{record['sides_by']} to {sizes[0]:,.0f} for {larger}"
    )
    if round(sizes[0]) == round(sizes[1]):
        return text + ", so neither is the minority."
    if share["upper"] < 0.5:
        return text + ": the audience does not reverse majority and minority."
    if share["lower"] <= 0.5:
        return text + ": whether the audience reverses majority and minority is open."
    drivers = result.table("drivers").nsmallest(3, "minority_share_without")
    return (
        f"{text}: the audience reverses majority and minority. That rests most on "
        f"{in_series(list(drivers['label']))}; without the first, the share would be "
        f"{drivers['minority_share_without'].iloc[0]:.0%}."
    )


def _partisanship(result: "SpectrumResult", record: dict[str, Any]) -> list[str]:
    if "mean_z" not in record:
        return ["Partisanship was not measured: it needs followers of accounts in two parties."]
    mean, margin = record["mean_z"], 1.96 * record["mean_z_se"]
    if abs(mean) <= margin:
        verdict = "not clearly more or less one-sided than chance"
    else:
        degree = "slightly " if abs(mean) < 1 else ""
        verdict = f"{degree}{'more' if mean > 0 else 'less'} one-sided than chance"
    table = result.table("partisanship")
    return [
        f"Followers are {verdict} in the parties that they follow: Z averages {mean:z.2f} (95% "
        f"interval {mean - margin:z.2f} to {mean + margin:z.2f}) over "
        f"{counted(record['scored'], 'follower')}, and is above 1 at "
        f"{(table['z'] > 1).sum()} of {counted(table['z'].count(), 'degree')}."
    ]
