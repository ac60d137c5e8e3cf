"""`hemicycle polarization`"""

from dataclasses import replace
from functools import partial
from typing import Annotated, Literal

from cyclopts import Parameter

from hemicycle.cli.latent import DEFAULT_LATENT, QUESTIONS, LatentJob, LatentOptions
from hemicycle.cli.options import (
    DEFAULT_OUTPUT,
    DEFAULT_SAMPLING,
    MODEL,
    Breaks,
    BreaksAt,
    Inputs,
    Output,
    Sampling,
    Seed,
    break_count,
    comma_separated,
)
from hemicycle.cli.preparation import DEFAULT_PREPARATION, PreparationOptions
from hemicycle.errors import InputError
from hemicycle.workflows.preparation import OFF

_QUESTION = Parameter(group=QUESTIONS)
_MODEL = Parameter(group=MODEL)


def polarization(
    *inputs: Inputs,
    as_published: Annotated[bool, _MODEL] = False,
    breaks: Breaks = "0",
    breaks_at: BreaksAt = None,
    forces: Annotated[Literal["shared", "pairwise", "none"], _MODEL] = "shared",
    no_persistence: Annotated[bool, _MODEL] = False,
    sigma: Annotated[float | None, _MODEL] = None,
    count_pairs: Annotated[Literal["once", "twice"], _MODEL] = "once",
    priors: Annotated[Literal["default", "published"], _MODEL] = "default",
    thresholds: Annotated[str | None, _QUESTION] = None,
    scan_breaks: Annotated[Literal[1, 2] | None, _QUESTION] = None,
    latent: LatentOptions = DEFAULT_LATENT,
    preparation: PreparationOptions = DEFAULT_PREPARATION,
    seed: Seed = None,
    sampling: Sampling = DEFAULT_SAMPLING,
    output: Output = DEFAULT_OUTPUT,
) -> None:
    """Are groups drawn to their own side, or pushed from the other?

    Fits the coevolving latent space network with attractors (CLSNA). Give ties with the columns
    time, source and target, and as --nodes a table of node and group.

    ```
    hemicycle polarization congress-hashtags --seed 1 --out congress
    hemicycle polarization ties.csv --nodes members.csv --breaks auto
    hemicycle polarization bills.xlsx --nodes mps.xlsx --columns source=By,target=With,node=Name
    hemicycle polarization counts.csv --nodes members.csv --thresholds mean,0,10
    ```

    Parameters
    ----------
    as_published
        The paper's conventions: `--sigma 1 --count-pairs twice --priors published`.
    forces
        One force between groups, one for each ordered pair, or a random walk with no forces.
    no_persistence
        Leave last period's tie out of the model.
    sigma
        Fix the SD of each step of a position. By default it is estimated.
    count_pairs
        How often an undirected pair enters the likelihood.
    priors
        Hemicycle's own, or the paper's.
    thresholds
        Refit weighted ties under each threshold, as in mean,0,10, and say which conclusions hold.
    scan_breaks
        The paper's search: fit every choice of up to so many change points, and rank them by DIC.
    """
    from hemicycle.models.clsna.model import CLSNA

    cuts = list(dict.fromkeys(comma_separated(thresholds)))
    if sum(map(bool, [cuts, scan_breaks, latent.compare, latent.forecast])) > 1:
        raise InputError("Give only one of --thresholds, --scan-breaks, --compare and --forecast.")
    if thresholds is not None:
        if len(cuts) < 2 or preparation.threshold:
            raise InputError(
                "--thresholds takes two or more, as in mean,0, in place of --threshold."
            )
        preparation = replace(preparation, threshold=OFF)  # an example's recipe may have one
    job = LatentJob("polarization", inputs, latent, preparation, seed, sampling, output)
    model = CLSNA(
        as_published=as_published,
        breaks=break_count(breaks),
        breaks_at=comma_separated(breaks_at),
        forces=forces,
        persistence=not no_persistence,
        sigma=sigma,
        count_pairs=count_pairs,
        priors=priors,
        **job.settings(),
    )
    if scan_breaks and (model.breaks or model.breaks_at):
        raise InputError("--scan-breaks chooses the change points. Drop --breaks and --breaks-at.")
    if cuts and (model.breaks or model.family != "bernoulli" or forces == "none"):
        raise InputError(
            "--thresholds sets the same conclusions side by side, so it needs binary ties, forces, "
            "and no change points but those of --breaks-at."
        )
    if cuts or scan_breaks:
        from hemicycle.workflows.digests import robustness_digest, scan_digest

        if scan_breaks:
            job.refit("scan", partial(scan_digest, model, scan_breaks))
        else:
            job.refit("robustness", partial(robustness_digest, model, cuts))
    else:
        job.run(model)
