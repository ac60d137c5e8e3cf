"""The report on the key figures of a corpus."""

from typing import TYPE_CHECKING

from hemicycle.data.wording import counted
from hemicycle.plot.key_figures import centrality, coverage, top_figures
from hemicycle.plot.rings import figure_networks
from hemicycle.reporting import hmtm, sampled
from hemicycle.reporting.content import Block, Chart, Check, Content, Section, Table
from hemicycle.reporting.data import data_check

if TYPE_CHECKING:
    from hemicycle.models.key_figures.result import KeyFiguresResult

_MOST_LISTED = 100
_MOST_REGIMES = 12
_LEADING = 5


def content(result: "KeyFiguresResult") -> Content:
    """The page's content."""
    periods = result.periods()
    unit = result.run["settings"]["period"]
    dates = f"{periods['start'].iloc[0]} to {periods['end'].iloc[-1]}"
    checks = [_names_check(result), data_check(result.notes())]
    sections = [_people_section(result)]
    methods, references = [_method(result)], [hmtm.REFERENCE]
    if result.has_network:
        sections.append(_network_section(result))
    if result.has_regimes:
        checks += [
            *(c for c in hmtm.trust_checks(result.fit) if c.title != "Noise"),
            _noise(result),
        ]
        sections += [*_regime_sections(result), *hmtm.sections(result.fit)]
        methods += [_regime_method(result), *hmtm.methods(result.fit)]
        references.append(sampled.CONVERGENCE_REFERENCE)
    is_provisional = result.has_regimes and not result.fit.converged
    return Content(
        title="Key figures",
        subtitle=(
            f"{counted(int(periods['articles'].sum()), 'article')} over "
            f"{counted(len(periods), unit)}, {dates}."
        ),
        notice="The regimes' maps, blocks and weights are provisional." * is_provisional,
        checks=checks,
        sections=sections,
        methods=methods,
        references=references,
    )


def _names_check(result: "KeyFiguresResult") -> Check:
    run = result.run
    left = "are not on the roster or " * bool(run["settings"]["roster"])
    uncounted = (
        f"Of {counted(run['mentions'], 'mention')}, {run['unresolved_mentions']:,} {left}could not "
        "be given to one person, and are not counted. "
    )
    return Check(
        "Names",
        f"{uncounted * bool(run['unresolved_mentions'])}Names are found and merged by machine: "
        "read aliases.csv before you publish, correct its “to” column, and give it back with "
        "--aliases.",
    )


def _noise(result: "KeyFiguresResult") -> Check:
    run = result.run
    level = f"The dispersion is {run['dispersion']:.1f}"
    if not run["shuffled"]:
        return Check("Noise", f"{level}. Breaks were not checked against shuffled dates.")
    return Check(
        "Noise",
        f"{level}, at which none of {run['settings']['shuffles']} copies of the corpus, with dates "
        "shuffled within each outlet, shows a break. That guards against breaks due to chance, "
        "volume or the mix of outlets, at the price of missing small changes.",
        True,
    )


def _people_section(result: "KeyFiguresResult") -> Section:
    people, dropped = result.people(), result.dropped()
    blocks: list[Block] = []
    if len(people):
        shown = people.head(_MOST_LISTED)
        shown = shown[["name", "articles", "mentions", "periods", "selected", "aliases"]]
        grey = " Grey bars are people left out of the network." * (
            not people["selected"].head(25).all()
        )
        blocks += [
            Chart("top_figures", top_figures(result), f"The people in most articles.{grey}"),
            Table(shown, f"The first {len(shown)} people, and their other names", folded=True),
        ]
    blocks.append(Chart("coverage", coverage(result), "Articles by period and outlet."))
    if dropped["articles"].any():
        blocks.append(Table(dropped[dropped["articles"] > 0], "Articles dropped", folded=True))
    return Section("Who is in the news", blocks)


def _network_section(result: "KeyFiguresResult") -> Section:
    lines = " Red lines are breaks." * bool(result.breaks()["selected"].any())
    empty = " Grey periods have no articles." * bool(result.periods()["articles"].eq(0).any())
    degree = (
        "With how many other key figures each of the leading ones is named. Degree rises with the "
        f"number of articles, so compare people within a period.{lines}{empty}"
    )
    betweenness = "How far each links key figures who are not named together themselves."
    busiest = ", in the busiest periods" * bool(result.periods()["articles"].gt(0).sum() > 9)
    networks = (
        f"Ties among the leading figures{busiest}. Dots grow with one's share of the articles, "
        "and lines with the articles shared, on each panel's own scale."
    )
    return Section(
        "Who appears with whom",
        [
            Chart("degree", centrality(result, "degree"), degree),
            Chart("betweenness", centrality(result, "betweenness"), betweenness),
            Chart("networks", figure_networks(result), networks),
        ],
    )


def _regime_sections(result: "KeyFiguresResult") -> list[Section]:
    regimes = result.regimes()
    figures, pairs = result.regime_figures(), result.regime_pairs()
    pairs.insert(1, "pair", pairs.pop("source") + " – " + pairs.pop("target"))
    tables = {
        "leading figures, and their share of its articles": figures,
        "leading pairs": pairs,
        "example headlines, on the pairs that mark it most": result.regime_headlines(),
    }
    blocks: list[Block] = [
        f"Regimes were sought among the {len(result.fit.network.nodes)} leading figures."
    ]
    if len(regimes) > 1:
        caption = "Ties among the leading figures in each regime, drawn as above."
        blocks.append(Chart("regime_figures", figure_networks(result, "regime"), caption))
    for regime in regimes.head(_MOST_REGIMES).itertuples():
        blocks.append(f"Regime {regime.regime} runs from {regime.start} to {regime.end}.")
        for caption, table in tables.items():
            rows = table[table["regime"] == regime.regime].head(_LEADING).drop(columns="regime")
            rows = rows.replace("", None).dropna(axis=1, how="all")
            if len(rows):
                blocks.append(Table(rows, f"Regime {regime.regime}: {caption}."))
    if len(regimes) > _MOST_REGIMES:
        blocks.append("The later regimes are in the tables beside this report.")
    return [Section("Who led each regime", blocks)]


def _method(result: "KeyFiguresResult") -> str:
    settings = result.run["settings"]
    if settings["recogniser"] != "lists":
        finder = f"the trained recogniser {settings['recogniser']}"
    elif settings["own_surnames"]:
        finder = "our own list of surnames and the words around each name"
    else:
        finder = (
            "name lists (the 1990 US Census, and model-compiled Korean and other names) and the "
            "words around each name"
        )
    roster = f" Only the {settings['roster']:,} people on a roster were counted."
    unit = settings["period"]
    return (
        f"Following Shin, Yang and Park, we found people with {finder}, merged variants of each "
        "name, and resolved bare surnames by the full names in their article"
        f"{', with corrections from an alias table' * bool(settings['aliases'])}."
        f"{roster * bool(settings['roster'])} Key figures are those named at least "
        f"{counted(settings['min_mentions'], 'time')} and in at least "
        f"{counted(settings['min_periods'], unit)}. The tie between two of them is the number of "
        f"that {unit}'s articles that name both."
    )


def _regime_method(result: "KeyFiguresResult") -> str:
    settings = result.run["settings"]
    fractional = ", an article that names n of them adding 1/(n − 1) to each tie"
    shuffled = (
        f" The model's dispersion was raised, if need be, until none of {settings['shuffles']} "
        "corpora with dates shuffled within outlets showed a break."
    )
    return (
        f"Regimes were sought among the {len(result.fit.network.nodes)} leading figures"
        f"{fractional * settings['fractional']}.{shuffled * result.run['shuffled']}"
    )
