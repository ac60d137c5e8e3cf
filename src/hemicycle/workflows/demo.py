"""The demo: every analysis of one simulated legislature, and an index page."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from hemicycle import __version__
from hemicycle.inference.result import Result
from hemicycle.inference.sampled import SampledResult
from hemicycle.models.clsna.model import CLSNA
from hemicycle.models.clsna.result import CLSNAResult
from hemicycle.models.hmtm.model import HMTM
from hemicycle.models.latent_path.model import LatentPath
from hemicycle.models.spectrum.model import Spectrum
from hemicycle.progress import Progress, Step
from hemicycle.reporting import clsna
from hemicycle.reporting.content import Chart, Check, Content, Link, Section, Table, content_of
from hemicycle.reporting.data import network_line
from hemicycle.workflows import truth
from hemicycle.workflows.folder import atomic_folder
from hemicycle.workflows.key_figures import key_figures
from hemicycle.workflows.legislature import Legislature, simulated_legislature
from hemicycle.workflows.output import REPORT, OutputFolder, with_record, write_page, write_result

NOTICE = (
    "This legislature is simulated and its members are fictional, so the truth is known. Nothing "
    "here describes real politics."
)
INDEX = "index.html"
_TOP = "polarization"  # its files stand beside the index, and the others' in a folder each
_QUESTIONS = {
    "polarization": "Are the parties drawn to their own side, or pushed from the other?",
    "paths": "Where is each member heading, and are the parties growing coherent?",
    "regimes": "When did the pattern of cosponsorship break?",
    "key-figures": "Who are the key figures in the news, and when did that change?",
    "spectrum": "Where does everyone stand, by votes and by followers?",
}
_METHOD = (
    "Ties were drawn from the coevolving latent space network with attractors. Votes and followers "
    "were drawn from the members' last positions, cosponsorships from a block model, and the "
    "articles from stock sentences. Each report has its own methods and references."
)


class Stop(NamedTuple):
    """One analysis on the tour, named after its command."""

    name: str
    result: Result
    beside: truth.Beside

    @property
    def title(self) -> str:
        return self.name.capitalize().replace("-", " ")

    @property
    def question(self) -> str:
        return _QUESTIONS[self.name]


def run_demo(
    folder: OutputFolder, seed: int, command: str, progress: Progress, **sampling: Any
) -> list[Stop]:
    """Simulate, analyse and write everything. `sampling` is passed on to the sampled models."""
    legislature = simulated_legislature(seed)
    network, chamber = legislature.ties.network, legislature.chamber
    unsampled: dict[str, Any] = {"executor": sampling.get("executor")}

    def visit(name: str, fit: Callable[..., Result], beside: Callable[..., truth.Beside]) -> Stop:
        result = with_record(fit(seed=seed, progress=_named(name, progress)), command=command)
        return Stop(name, result, beside(result, legislature))

    stops = [
        visit(
            "polarization",
            partial(CLSNA().fit, network, checkpoint=folder.checkpoint, **sampling),
            truth.forces,
        ),
        visit("paths", partial(LatentPath().fit, network, **sampling), truth.paths),
        visit(
            "regimes", partial(HMTM().fit, legislature.cosponsorships, **sampling), truth.regimes
        ),
        visit(
            "key-figures",
            partial(key_figures, legislature.articles, **unsampled),
            truth.key_figures,
        ),
        visit(
            "spectrum",
            partial(Spectrum().fit, chamber.votes, chamber.follows, **unsampled),
            truth.spectrum,
        ),
    ]
    contents: list[Content] = []

    def describe(result: Result, beside: truth.Beside) -> Content:
        contents.append(_content(result, beside, legislature))
        return contents[-1]

    with atomic_folder(folder.path, stops[0].result.run, overwrite=folder.overwrite) as top:
        for stop in stops:
            own = atomic_folder(top / stop.name, stop.result.run, overwrite=False)
            with nullcontext(top) if stop.name == _TOP else own as draft:
                page = partial(describe, beside=stop.beside)
                write_result(stop.result, draft, page, folder.figures, _named(stop.name, progress))
        record = {"version": __version__, "seed": seed, "command": command}
        write_page(_index(stops, contents, legislature), _findings(stops), record, top / INDEX)
    folder.checkpoint.unlink(missing_ok=True)
    return stops


def _named(name: str, progress: Progress) -> Progress:
    def forward(step: Step) -> None:
        progress(step._replace(stage=f"{name}: {step.stage}"))

    return forward


def _content(result: Result, beside: truth.Beside, legislature: Legislature) -> Content:
    """The usual report, opened by the comparison with the truth."""
    known = legislature.ties.truth
    content = (
        clsna.content(result, known) if isinstance(result, CLSNAResult) else content_of(result)
    )
    comparison = Section("Estimates and truth", [beside.text, Table(beside.table, beside.caption)])
    return replace(
        content,
        title=f"Demo: {content.title[:1].lower()}{content.title[1:]}",
        notice=" ".join(filter(None, [NOTICE, content.notice])),
        sections=[comparison, *content.sections],
        tables={**content.tables, "truth": beside.table},
    )


def _findings(stops: list[Stop]) -> list[str]:
    return [f"{s.title}. {s.result.finding()[0]}" for s in stops]


def _index(stops: list[Stop], contents: list[Content], legislature: Legislature) -> Content:
    sections, checks = [], []
    for stop, content in zip(stops, contents, strict=True):
        chart = next(block for block in content.blocks() if isinstance(block, Chart))
        title, (text, table, caption) = stop.title, stop.beside
        page = REPORT if stop.name == _TOP else f"{stop.name}/{REPORT}"
        link = Link(page, f"Open the report, as “hemicycle {stop.name}” writes it")
        sections.append(Section(title, [stop.question, text, chart, Table(table, caption), link]))
        if isinstance(stop.result, SampledResult):
            checks.append(Check(title, stop.result.convergence(), stop.result.converged))
    return Content(
        title="Demo: a simulated legislature",
        subtitle=network_line(legislature.ties.network),
        notice=NOTICE,
        checks=checks,
        sections=sections,
        methods=[_METHOD],
        references=[],
    )
