"""`hemicycle spectrum`"""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Group, Parameter

from hemicycle.cli import terminal
from hemicycle.cli.analysis import run_analysis
from hemicycle.cli.options import (
    DEFAULT_OUTPUT,
    MODEL,
    PREPARATION,
    SAMPLING,
    Output,
    Seed,
    comma_separated,
)
from hemicycle.cli.preparation import DEFAULT_CHAMBER, ChamberOptions
from hemicycle.progress import Progress, Step
from hemicycle.workflows.preparation import assignments, reader_arguments

if TYPE_CHECKING:
    from hemicycle.models.spectrum.result import SpectrumResult

_DATA = Parameter(group=Group("Data", sort_key=0), show_default=False)
_FILES = Parameter(consume_multiple=True)
_MODEL = Parameter(group=MODEL)
_PREPARING = Parameter(group=PREPARATION, show_default=False)


def spectrum(
    *,
    votes: Annotated[tuple[Path, ...], _DATA, _FILES] = (),
    follows: Annotated[tuple[Path, ...], _DATA, _FILES] = (),
    nodes: Annotated[tuple[Path, ...], _DATA] = (),
    against: Annotated[tuple[str, ...], _DATA] = (),
    as_published: Annotated[bool, _MODEL] = False,
    method: Annotated[Literal["ideal-points", "scaling"], _MODEL] = "ideal-points",
    dissimilarity: Annotated[Literal["kulczynski", "jaccard"], _MODEL] = "kulczynski",
    dimensions: Annotated[int, _MODEL] = 1,
    left: Annotated[str | None, _MODEL] = None,
    part_term: Annotated[Literal["place", "drop"], _MODEL] = "place",
    common_members: Annotated[bool, _MODEL] = False,
    min_minority: Annotated[float, _MODEL] = 0.025,
    min_votes: Annotated[int | None, _MODEL] = None,
    min_follows: Annotated[int, _MODEL] = 2,
    min_followers: Annotated[int, _MODEL] = 1,
    null: Annotated[Literal["hypergeometric", "multinomial"], _MODEL] = "hypergeometric",
    no_follower_scaling: Annotated[bool, _MODEL] = False,
    codes: Annotated[tuple[str, ...], _PREPARING] = (),
    preparation: ChamberOptions = DEFAULT_CHAMBER,
    seed: Seed = None,
    draws: Annotated[int, Parameter(group=SAMPLING)] = 1000,
    output: Output = DEFAULT_OUTPUT,
) -> None:
    """Where does everyone stand, by votes or by followers, and do the two agree?

    With --period there is also a spectrum for each period. --aliases can give accounts the ids of
    their members.

    ```
    hemicycle spectrum --votes S111_votes.csv --nodes S111_members.csv
    hemicycle spectrum --follows follows.csv --nodes accounts.csv
    hemicycle spectrum --votes sejm.csv --codes yea=Za,nay=Przeciw,absent=Nieobecny --period year
    ```

    Parameters
    ----------
    votes
        A table of node, item, vote; a wide table; Voteview's votes; or an .ord file.
    follows
        A table of follower, node.
    nodes
        The members or accounts, with their group and label. Repeat it to give one of each.
    against
        A column of --nodes to compare the spectrum with. By default nominate_dim1, if there.
    as_published
        The paper's: `--method scaling --part-term drop --common-members --null multinomial`.
    method
        For votes: a logistic model of yeas and nays, or the paper's scaling of nays.
    dissimilarity
        Between two sets of nays or of followers.
    dimensions
        How many axes to find.
    left
        The group or member to put on the left.
    part_term
        What to do with members who were not seated for every vote.
    common_members
        Given votes and follows, use only the members who are in both.
    min_minority
        For ideal points, the least share of a vote that its losing side must have.
    min_votes
        For ideal points, the yeas and nays that a member needs. By default 20.
    min_follows
        The accounts that a follower must follow.
    min_followers
        The followers that an account needs.
    null
        Whether a follower who chose at random could pick an account twice (multinomial).
    no_follower_scaling
        Skip the direct scaling of the followers.
    codes
        The values that mean yea, nay, abstain, absent and unseated, or `voteview`.
    draws
        Resamples or posterior draws behind each interval.
    """
    scores = comma_separated(",".join(against))

    def fit(progress: Progress, _: Path) -> "SpectrumResult":
        progress(Step("Reading the data"))
        from hemicycle.models.spectrum.model import Spectrum
        from hemicycle.workflows.spectrum import read_chamber

        model = Spectrum(
            as_published=as_published,
            method=method,
            dissimilarity=dissimilarity,
            dimensions=dimensions,
            left=left,
            part_term=part_term,
            common_members=common_members,
            min_minority=min_minority,
            min_votes=min_votes,
            min_follows=min_follows,
            min_followers=min_followers,
            null=null,
            scale_followers=not no_follower_scaling,
            against=scores,
            draws=draws,
        )
        options = reader_arguments(replace(preparation, covariates=scores))
        data = read_chamber(votes, follows, nodes=nodes, codes=_codes(codes), **options)
        if preparation.between:
            data[0] = data[0].between(*preparation.bounds())
        result = model.fit(*data, seed=seed, progress=progress)
        for note in result.notes:
            terminal.aside(note)
        return result

    run_analysis("spectrum", output, fit)


def _codes(texts: tuple[str, ...]) -> dict[str, list[str]] | str | None:
    if texts == ("voteview",):
        return texts[0]
    codes: dict[str, list[str]] = {}
    for choice, value in assignments(texts, "codes"):
        codes.setdefault(choice.lower(), []).append(value)
    return codes or None
