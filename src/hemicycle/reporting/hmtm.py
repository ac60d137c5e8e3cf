"""The report of a hidden Markov tensor model."""

from typing import TYPE_CHECKING

from hemicycle.data.wording import counted
from hemicycle.inference.sentences import in_series
from hemicycle.models.hmtm.search import EXHAUSTIVE_STEPS
from hemicycle.plot.regimes import (
    MOST_PANELS,
    break_diagnostics,
    dimension_weights,
    regime_maps,
    regime_networks,
    regimes,
)
from hemicycle.reporting import sampled
from hemicycle.reporting.content import Block, Chart, Check, Content, Section, Table
from hemicycle.reporting.data import data_check, network_line

if TYPE_CHECKING:
    from hemicycle.models.hmtm.result import HMTMResult

REFERENCE = (
    "Shin, Yang and Park, “Twists and Turns in the US-North Korea Dialogue: Key Figure Dynamic "
    "Network Analysis using News Articles”."
)
_MOST_LISTED = 200
_CORRECTIONS = {
    "eigenvector": "corrected for degree by its principal eigenvector",
    "modularity": "corrected for degree by the modularity null model",
    "none": "left uncorrected for degree",
}


def content(result: "HMTMResult") -> Content:
    """The page's content."""
    provisional = "The maps, blocks and weights on this page are provisional. Do not cite them."
    return Content(
        title="Regimes and breaks",
        subtitle=network_line(result.network),
        notice="" if result.converged else provisional,
        checks=[*trust_checks(result), data_check([*result.network.notes, *result.notes()])],
        sections=sections(result),
        methods=methods(result),
        references=[REFERENCE, sampled.CONVERGENCE_REFERENCE],
    )


def trust_checks(result: "HMTMResult") -> list[Check]:
    """Convergence, what was made of the noise, and whether the rank is high enough."""
    rank, lacking = result.model.rank, result.underfitted()
    if lacking:
        enough = (
            f"The data support more than {counted(rank, 'dimension')} in regime"
            f"{'s' * (len(lacking) > 1)} {in_series(list(map(str, lacking)))}. A change among the "
            f"blocks left out could be missed: compare with --rank {rank + 1}."
        )
    else:
        enough = f"No regime shows evidence of more than {counted(rank, 'dimension')}."
    return [
        sampled.convergence_check(result),
        Check("Rank", enough, not lacking),
        Check("Noise", _noise(result)),
    ]


def sections(result: "HMTMResult") -> list[Section]:
    """The timeline, each regime's structure, and the choice of the number of breaks."""
    return [timeline_section(result), structure_section(result), choice_section(result)]


def timeline_section(result: "HMTMResult") -> Section:
    table = result.regimes()
    dates = ["start", "end"] * bool(table["start"].notna().any())
    caption = (
        "Above, the probability of each regime, given their number. Below, the probability that a "
        "new regime begins in each period; the selected breaks are dark."
    )
    shown = table[["regime", "first", "last", *dates, "periods", "nodes", "blocks", "evidence"]]
    evidence = "Evidence is the log Bayes factor for block structure in the regime, against none."
    blocks: list[Block] = [Chart("regimes", regimes(result), caption)]
    return Section("Timeline", [*blocks, Table(shown, f"The regimes. {evidence}")])


def structure_section(result: "HMTMResult") -> Section:
    count, ties, changes = len(result.regimes()), result.distinctive_ties(), result.block_changes()
    longest = f" Only the {MOST_PANELS} longest regimes are drawn." * (count > MOST_PANELS)
    networks = (
        "The mean tie of each pair, on each regime's own scale. Rows and columns are nodes, in the "
        "same order in every panel; grey pairs were not observed."
    )
    maps = (
        "Posterior mean positions, and the strongest ties. Nodes in one direction from the origin "
        "have like ties. Each regime has axes of its own, so compare who is near whom."
    )
    weights = (
        "How strongly each dimension of its regime's map shapes each period's ties, with 95% "
        "intervals. Above zero, nodes on one side are tied to each other; below, to the other side."
    )
    blocks: list[Block] = [
        Chart("regime_networks", regime_networks(result), networks + longest),
        Chart("regime_maps", regime_maps(result), maps + longest),
        Chart("dimension_weights", dimension_weights(result), weights),
    ]
    if len(ties):
        ties["tie"] = ties["source_label"] + " – " + ties["target_label"]
        shown = ties.groupby("regime").head(5)[["regime", "tie", "mean_tie", "mean_tie_elsewhere"]]
        caption = "The ties that most set each regime apart, allowing for each period's volume."
        blocks.append(Table(shown, caption, folded=len(shown) > 20))
    if len(changes):
        surest = changes.nlargest(_MOST_LISTED, "probability").sort_index()
        columns = ["time", "label", *["group"] * bool(result.network.groups)]
        shown = surest[[*columns, "from_block", "to_block", "probability"]]
        part = f": the {len(shown)} surest of {len(changes):,} moves" * (len(changes) > len(shown))
        blocks.append(Table(shown, f"Who changed block{part}", folded=True))
    return Section("The structure of each regime", blocks)


def choice_section(result: "HMTMResult") -> Section:
    caption = (
        "The marginal likelihood alone chooses the number. The log likelihood and WAIC treat every "
        "tie as independent, so on real data they keep improving as breaks are added. These three "
        "are measured from no breaks. Average loss shows how uncertain the dates are."
    )
    glossary = (
        "Strength is the SD over pairs of a regime's structure, and intercept its mean, on the "
        "corrected scale. Sigma is the SD of what is left, as a share of a period's whole SD."
    )
    counts = result.break_counts()
    counts = counts[["breaks", "probability", "log_marginal_likelihood", "best_partition"]]
    counts["best_partition"] = counts["best_partition"].str.replace("-", "\N{NON-BREAKING HYPHEN}")
    return Section(
        "How many breaks",
        [
            Chart("break_diagnostics", break_diagnostics(result), caption),
            Table(
                counts, "Each number of breaks, and the periods in which its regimes would begin."
            ),
            sampled.summary_table(result, [glossary]),
        ],
    )


def methods(result: "HMTMResult") -> list[str]:
    """Paragraphs for a paper's methods section."""
    model, steps = result.model, int(result.periods()["has_news"].sum())
    carried = ", the part carried over from the period before was removed" * model.persistence
    pruned = " near the best ones" * (steps > EXHAUSTIVE_STEPS)
    errors = "normal" if model.errors == "normal" else f"Student-t ({model.freedom:g} df)"
    given = f" The regimes shown begin, as given, in {in_series(list(map(str, model.breaks_at)))}."
    return [
        f"We fitted a hidden Markov multilinear tensor model of rank {model.rank} (after Shin, "
        "Yang and Park). Each period's ties were divided by their mean and "
        f"{_CORRECTIONS[model.correction]}{carried}, and each period had its own noise level, with "
        f"a dispersion of {result.run['dispersion']:.1f} and a jitter of {model.jitter:g}. A "
        "regime has one low-rank structure, whose strength may vary by period. Each run of periods "
        "was scored by a variational approximation to its marginal likelihood, and partitions"
        f"{pruned} were summed under a left-to-right Markov chain with Beta stay probabilities. "
        "Each further break halves the prior probability." + given * bool(model.breaks_at),
        f"Given the breaks, positions and dimension weights were drawn by Gibbs sampling with "
        f"{errors} errors, with the likelihood tempered for persistence and dispersion. Blocks are "
        f"k-means clusters of the mean positions. {sampled.CONVERGENCE_METHOD}",
    ]


def _noise(result: "HMTMResult") -> str:
    persistence = result.periods()["persistence"].dropna()
    if not result.model.persistence:
        carried = "Ties were taken not to carry over, which gives false breaks if they do."
    elif persistence.empty or persistence.median() < 0.005:
        carried = "Ties do not typically carry over from one period to the next."
    else:
        carried = (
            f"Typically {persistence.median():.0%} of a period's ties carry over to the next, and "
            "only what is new counts as evidence."
        )
    dispersion = result.run["dispersion"]
    if result.model.dispersion is not None:
        return f"{carried} The dispersion was set to {dispersion:.1f}."
    if dispersion < 1.05:
        return f"{carried} The structure fluctuates no more than independent noise would make it."
    return (
        f"{carried} The structure fluctuates {dispersion:.1f} times as much as independent noise "
        "would make it, and a break has to stand out from that."
    )
