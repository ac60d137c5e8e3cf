"""`hemicycle key-figures`"""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from cyclopts import Group, Parameter

from hemicycle.cli import terminal
from hemicycle.cli.analysis import run_analysis
from hemicycle.cli.options import (
    DEFAULT_OUTPUT,
    MODEL,
    Breaks,
    BreaksAt,
    Output,
    Seed,
    break_count,
    comma_separated,
)
from hemicycle.errors import InputError
from hemicycle.progress import Progress, Step
from hemicycle.workflows.folder import unused_path
from hemicycle.workflows.preparation import Preparation, reader_arguments

if TYPE_CHECKING:
    from hemicycle.data.articles import Articles
    from hemicycle.models.key_figures.result import KeyFiguresResult

_MODEL = Parameter(group=MODEL)
_Repeated = Annotated[tuple[str, ...], Parameter(show_default=False)]


@Parameter(name="*", group=Group("Choosing articles", sort_key=-1))
@dataclass(frozen=True, kw_only=True)
class ArticleOptions:
    """Which articles to read.

    Parameters
    ----------
    keyword
        Keep articles in which a word starts with this. Repeat the option for any of several.
    between
        Keep articles from one date to another, as in 2018-01..2018-06-16.
    outlet
        Keep articles from this outlet. May be repeated.
    keep_duplicates
        Keep duplicates and reposts too.
    columns
        The columns that fill each role, as in date=published,text=body.
    where
        Keep the rows with COLUMN=VALUE.
    encoding
        The encoding of text files, if the one inferred is wrong.
    date_order
        The order of day, month and year, where dates such as 01/02/2017 leave it open.
    """

    keyword: _Repeated = ()
    between: str | None = None
    outlet: _Repeated = ()
    keep_duplicates: bool = False
    columns: _Repeated = ()
    where: _Repeated = ()
    encoding: str | None = None
    date_order: Literal["dmy", "mdy", "ymd"] | None = None

    def read(self, sources: tuple[str, ...]) -> "Articles":
        """The articles in tables, folders or one saved file."""
        from hemicycle import storage
        from hemicycle.io.articles import read_articles
        from hemicycle.workflows.loading import load

        if any(map(storage.is_stored, sources)):
            if len(sources) > 1 or self != ArticleOptions():
                raise InputError("Saved articles are taken as they are: alone, and with no filter.")
            return load(sources[0])
        return read_articles(
            sources,
            keywords=self.keyword,
            between=self.between,
            outlets=self.outlet,
            keep_duplicates=self.keep_duplicates,
            encoding=self.encoding,
            date_order=self.date_order,
            **reader_arguments(Preparation(columns=self.columns, where=self.where)),
        )


@Parameter(name="*", group=Group("Key figures", sort_key=0))
@dataclass(frozen=True, kw_only=True)
class FigureOptions:
    """Who counts, and by what periods.

    Parameters
    ----------
    period
        Weeks run from Monday to Sunday.
    min_mentions
        A key figure is named at least this often.
    min_share
        A key figure is named in at least this share of the periods.
    max_people
        Of more key figures than this, keep those in most articles.
    drop
        Leave this person out of the network. May be repeated.
    aliases
        The aliases.csv of an earlier run, with its `to` column edited. Blank means no person.
    recogniser
        `lists`, `trained` (needs the `ner` extra), or a Hugging Face model's name or folder.
    surnames
        Your own surnames: a .txt file with one a line, or a table with a `name` column.
    roster
        Count only these people. A file like that of --surnames.
    keep_strays
        Keep the few articles dated long before or after the rest.
    """

    period: Literal["day", "week", "month", "quarter", "year"] = "week"
    min_mentions: int = 10
    min_share: float = 0.25
    max_people: int = 300
    drop: _Repeated = ()
    aliases: Path | None = None
    recogniser: Annotated[str, Parameter(alias="--recognizer")] = "lists"
    surnames: Path | None = None
    roster: Path | None = None
    keep_strays: bool = False


_DEFAULT_ARTICLES, _DEFAULT_FIGURES = ArticleOptions(), FigureOptions()


def key_figures(
    *sources: Annotated[
        str,
        Parameter(
            name="ARTICLES",
            required=True,
            help="A table with date and text columns, or a folder of .txt files.",
        ),
    ],
    articles: ArticleOptions = _DEFAULT_ARTICLES,
    people: FigureOptions = _DEFAULT_FIGURES,
    breaks: Breaks = "auto",
    breaks_at: BreaksAt = None,
    rank: Annotated[int, _MODEL] = 2,
    core: Annotated[int, _MODEL] = 40,
    whole_counts: Annotated[bool, _MODEL] = False,
    shuffles: Annotated[int, _MODEL] = 19,
    dispersion: Annotated[float | None, _MODEL] = None,
    seed: Seed = None,
    output: Output = DEFAULT_OUTPUT,
) -> None:
    """Who are the key figures in the news, who appears with whom, and when did that change?

    Finds the people in articles, ties those named together, and seeks regimes in that network.

    ```
    hemicycle key-figures news.csv --keyword Korea --drop "Kim Jong-un" --out korea
    hemicycle key-figures news.csv --aliases korea/aliases.csv --period month
    ```

    Parameters
    ----------
    rank
        The number of latent dimensions.
    core
        Seek regimes among so many figures, those in most articles.
    whole_counts
        Let an article add 1 to each tie, as the paper does, however many people it names.
    shuffles
        How many times the dates are shuffled to learn what noise looks like. 0 skips that.
    dispersion
        Set the noise yourself, in place of shuffling. Lower values give more breaks.
    """

    def analyse(progress: Progress, _: Path) -> "KeyFiguresResult":
        progress(Step("Reading the articles"))
        from hemicycle.models.hmtm.model import HMTM
        from hemicycle.workflows import key_figures as workflow

        model = HMTM(
            breaks=break_count(breaks),
            breaks_at=comma_separated(breaks_at),
            rank=rank,
            dispersion=dispersion,
            persistence=False,
        )
        options: dict[str, Any] = {**vars(people), "model": model, "shuffles": shuffles}
        options |= {"core": core, "fractional": not whole_counts}
        corpus = articles.read(sources)
        return workflow.key_figures(corpus, seed=seed, progress=progress, **options)

    folder = output.out or unused_path(Path("hemicycle-key-figures"))
    run_analysis("key-figures", replace(output, out=folder), analyse)
    if (folder / "network.nc").exists():
        terminal.say(f"Network, for the other commands: {folder / 'network.nc'}")
    terminal.say(f"To correct a name, edit {folder / 'aliases.csv'} and give it as --aliases.")
