"""The report of a spectrum. Followers are private people, so it only ever counts them."""

from typing import TYPE_CHECKING, Any

from hemicycle.data.wording import counted
from hemicycle.inference.sentences import capitalised
from hemicycle.models.spectrum.finding import FEWEST_FOR_SPACING, SMALL_CHAMBER, basis_name, trusted
from hemicycle.models.spectrum.ideal_errors import REFITS
from hemicycle.models.spectrum.structure import SHUFFLES
from hemicycle.plot.spectrum import (
    rank_agreement,
    ranking,
    spectrum,
    spectrum_map,
    spectrum_over_time,
)
from hemicycle.plot.spectrum_audience import degree_distributions, follower_scalings, partisanship
from hemicycle.reporting.content import Block, Chart, Check, Content, Section, Table

if TYPE_CHECKING:
    from hemicycle.models.spectrum.result import SpectrumResult

_REFERENCE = (
    "Lee, Hahn, Yook and Park (2015), “Quantifying discrepancies in opinion spectra from online "
    "and offline networks”, PLOS ONE, doi:10.1371/journal.pone.0124722."
)
_MOST_LISTED = 10
_STATISTICS = {
    "mean": "Mean position of a follower",
    "median": "Median position of a follower",
    "minority_share": "Share on the smaller group's side",
    "divide": "Midpoint between the two largest groups",
}


def content(result: "SpectrumResult") -> Content:
    """The page's content."""
    records, has = result.run["bases"], result.table_names
    sizes = {"votes": ("member", "roll call"), "follows": ("account", "follower")}
    subtitle = "; ".join(
        f"{counted(row.members, sizes[row.basis][0])} placed by "
        f"{counted(row.units, sizes[row.basis][1])}"
        for row in result.fit_statistics().itertuples()
    )
    doubted = [basis_name(basis) for basis, record in records.items() if not trusted(record)]
    notice = f"The spectrum by {' and by '.join(doubted)} should not be interpreted."
    sections = [_overview(result), *(_members(result, basis) for basis in records)]
    if "agreement" in has:
        sections.append(_agreement(result))
    if "follows" in records:
        sections.append(_audience(result, records["follows"]))
        if result.table("partisanship")["z"].count():
            sections.append(_partisanship(result))
    return Content(
        title="Where everyone stands",
        subtitle=subtitle,
        notice=notice if doubted else "",
        checks=_checks(result),
        sections=sections,
        methods=_methods(result),
        references=[_REFERENCE],
    )


def _checks(result: "SpectrumResult") -> list[Check]:
    checks = []
    for basis, record in result.run["bases"].items():
        name = basis_name(basis)
        text = (
            f"The first eigenvalue is {record['strength']:.1f} times its mean over {SHUFFLES} "
            f"shuffles, which is {'' if record['structured'] else 'not '}clearly beyond chance."
        )
        checks.append(Check(f"Structure in the {name}", text, record["structured"]))
        if "converged" in record:
            state = "settled" if record["converged"] else "had not settled"
            text = f"The ideal points {state} after {counted(record['sweeps'], 'sweep')}."
            checks.append(Check("Convergence", text, record["converged"]))
        members = result.positions(basis)
        if "converged" in record and len(members) < FEWEST_FOR_SPACING:
            checks.append(Check("Distances", SMALL_CHAMBER, False))
        width = (members["rank_upper"] - members["rank_lower"] + 1).median()
        text = (
            f"The 95% interval of a typical rank spans {width:.0f} of {len(members):,} places. "
            f"{record['orientation']}"
        )
        checks.append(Check(f"Order by {name}", text))
        if record["notes"]:
            checks.append(Check(f"Rules applied to the {name}", " ".join(record["notes"])))
    if notes := result.run["notes"]:
        checks.append(Check("The data", " ".join(notes)))
    return checks


def _overview(result: "SpectrumResult") -> Section:
    caption = "One mark for each member, stacked where they stand close together."
    if "follows" in result.bases:
        caption += " The line is the audience: each follower at the mean of whom they follow."
    if len(result.bases) > 1:
        caption += " The two panels have different units."
    groups = result.summary().replace({"group": {"": "(no group)"}})
    return Section(
        "The spectrum",
        [Chart("spectrum", spectrum(result), caption), Table(groups, "Positions by group")],
    )


def _members(result: "SpectrumResult", basis: str) -> Section:
    members = result.positions(basis).drop(columns=["basis", "sd"])
    if (members["node"] == members["label"]).all():
        members = members.drop(columns="node")
    caption = "Positions with their 95% intervals, from left to right."
    blocks: list[Block] = [Chart(f"ranking_{basis}", ranking(result, basis), caption)]
    if "position_2" in members:
        blocks.append(Chart(f"map_{basis}", spectrum_map(result, basis), "The first two axes."))
    if "spectrum_by_period" in result.table_names and len(result.positions(basis, by_period=True)):
        caption = (
            "Each group's median by period, inside the middle half of its members. Every period "
            "is given the centre and spread that its members have overall, so only movement "
            "against one another shows."
        )
        blocks.append(Chart(f"over_time_{basis}", spectrum_over_time(result, basis), caption))
    blocks.append(Table(members, f"All {len(members):,} positions and ranks", folded=True))
    return Section(f"Order by {basis_name(basis)}", blocks)


def _agreement(result: "SpectrumResult") -> Section:
    caption = (
        "Ranks from the left, among the members in both orders. Those furthest from the diagonal "
        "are named."
    )
    taus = (
        "Kendall's τ (1 for the same order, 0 for none in common), with its jackknife error and "
        "95% interval. The second order is reversed if it runs against the first."
    )
    differing = result.table("differences").groupby(["first", "second"]).head(_MOST_LISTED)
    return Section(
        "Agreement",
        [
            Chart("agreement", rank_agreement(result), caption),
            Table(result.table("agreement"), taus),
            Table(differing.drop(columns="node"), "The members who differ most", folded=True),
        ],
    )


def _audience(result: "SpectrumResult", record: dict[str, Any]) -> Section:
    drivers = (
        "The accounts that pull the audience furthest its way. Weight is an account's part in the "
        "followers' mean; pull is that times its distance from the "
    )
    if "sides" in record:
        drivers += (
            f"midpoint; the last column is the share on the side of {record['sides'][1]} if the "
            "account were removed."
        )
    else:
        drivers += "mean account."
    statistics = result.table("audience").replace({"statistic": _STATISTICS})
    blocks: list[Block] = [
        Table(statistics, "The audience, with 95% intervals. The mean account is at 0."),
        Table(result.table("drivers").head(_MOST_LISTED).drop(columns="node"), drivers),
        Chart("degrees", degree_distributions(result), "Degrees, on logarithmic axes."),
    ]
    if "direct_correlation" in record:
        caption = (
            "The followers scaled by whom they follow in common, against the mean of whom they "
            f"follow. The correlation is {record['direct_correlation']:.2f}."
        )
        blocks.append(Chart("follower_scalings", follower_scalings(result), caption))
    return Section("The audience", blocks)


def _partisanship(result: "SpectrumResult") -> Section:
    caption = (
        "How far the parties that followers pick depart from a random pick, in standard "
        "deviations of one random follower. Z is a size of effect, and not a test statistic."
    )
    return Section(
        "Partisanship",
        [
            Chart("partisanship", partisanship(result), caption),
            Table(result.table("partisanship"), "Divergence and Z by degree", folded=True),
        ],
    )


def _methods(result: "SpectrumResult") -> list[str]:
    settings = result.run["settings"]
    space = counted(settings["dimensions"], "dimension")

    def scaled(who: str, sets: str, units: str) -> str:
        return (
            f"{who} were placed in {space} by classical scaling of the "
            f"{capitalised(settings['dissimilarity'])} dissimilarity between their sets of {sets}. "
            f"Intervals are percentiles of {settings['draws']:,} bootstrap resamples of {units}."
        )

    paragraphs = []
    if "votes" in result.bases and settings["method"] == "scaling":
        paragraphs.append(scaled("Members", "nay votes", "the roll calls"))
    elif "votes" in result.bases:
        paragraphs.append(
            f"Members were placed in {space} by a two-parameter logistic ideal-point model of "
            "yeas and nays, with standard normal priors on positions and a normal prior on the "
            "votes' parameters learned from the data, fitted by Gaussian variational Bayes. "
            "Intervals come from the posterior's joint curvature, corrected for bias and width "
            f"by refitting {REFITS} chambers simulated from the fit."
        )
    if "follows" in result.bases:
        replacement = "with" if settings["null"] == "multinomial" else "without"
        paragraphs.append(
            f"{scaled('Accounts', 'followers', 'the followers')} A follower of "
            f"{settings['min_follows']} or more accounts stands at their mean. Partisanship is "
            "the Kullback-Leibler divergence of a follower's shares of parties from the parties' "
            "shares of accounts, standardised by its exact mean and SD under random choice "
            f"{replacement} replacement."
        )
    if "agreement" in result.table_names:
        paragraphs.append("Orders were compared by Kendall's τ-b, with jackknife errors.")
    return paragraphs
