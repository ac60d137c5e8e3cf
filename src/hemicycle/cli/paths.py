"""`hemicycle paths`"""

from datetime import date
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from hemicycle.cli.latent import DEFAULT_LATENT, QUESTIONS, LatentJob, LatentOptions
from hemicycle.cli.options import (
    DEFAULT_OUTPUT,
    DEFAULT_SAMPLING,
    MODEL,
    Inputs,
    Output,
    Sampling,
    Seed,
    Shape,
    comma_separated,
)
from hemicycle.cli.preparation import DEFAULT_PREPARATION, PreparationOptions
from hemicycle.data.wording import with_near_matches
from hemicycle.errors import InputError

if TYPE_CHECKING:
    from hemicycle.data.network import Network

_MODEL = Parameter(group=MODEL)
_QUESTION = Parameter(group=QUESTIONS, show_default=False)


def paths(
    *inputs: Inputs,
    shape: Annotated[Shape, _MODEL] = "linear",
    degree: Annotated[int | None, _MODEL] = None,
    alpha: Annotated[float | None, _MODEL] = None,
    subset: Annotated[tuple[str, ...], _QUESTION] = (),
    subset_periods: Annotated[int | None, _QUESTION] = None,
    event: Annotated[tuple[str, ...], _QUESTION] = (),
    latent: LatentOptions = DEFAULT_LATENT,
    preparation: PreparationOptions = DEFAULT_PREPARATION,
    seed: Seed = None,
    sampling: Sampling = DEFAULT_SAMPLING,
    output: Output = DEFAULT_OUTPUT,
) -> None:
    """Where is each actor heading, and are parties growing coherent?

    Fits the latent path model. Dated memberships also get tables and figures of party switching.
    Give them with the columns node, group, start and end, or ties with time, source and target.

    ```
    hemicycle paths spells.csv --from memberships --period year --event 2015-10-25=Election
    hemicycle paths ties.csv --nodes members.csv --subset-periods 3 --seed 1 --out paths
    hemicycle paths ties.csv --compare shape=constant,linear --compare dimensions=1,2
    ```

    Parameters
    ----------
    shape
        Of each node's path. `constant` gives a static map, for which one period is enough.
    degree
        The terms beyond the constant: by default 2 for a polynomial, and 3 for a spline.
    alpha
        Fix the intercept. By default it is estimated, except for memberships, where it is 3.
    subset
        Set the coherence of these ids, as in `a,b,c`, against that of the rest. May be repeated.
    subset_periods
        Take as the subset those who are present in at least this many periods.
    event
        A line for the figure of switches, as in 2015-10-25=Election. May be repeated.
    """
    from hemicycle.models.latent_path.model import LatentPath

    events = _events(event)

    def requests(network: "Network") -> dict[str, Any]:
        if events and network.spells is None:
            raise InputError("--event marks the switches in dated memberships. See --from.")
        return {"subset": _subset(network, subset, subset_periods), "events": events}

    job = LatentJob("paths", inputs, latent, preparation, seed, sampling, output)
    model = LatentPath(shape=shape, degree=degree, alpha=alpha, **job.settings())
    if latent.compare and (subset or subset_periods is not None or events):
        raise InputError("--subset and --event describe one fit, so they do not go with --compare.")
    job.run(model, requests)


def _events(texts: tuple[str, ...]) -> dict[str, str]:
    events: dict[str, str] = {}
    for text in texts:
        when, _, label = (part.strip() for part in text.partition("="))
        try:
            day = date.fromisoformat(when).isoformat()
        except ValueError:
            raise InputError(
                f"--event takes DATE=LABEL, as in 2015-10-25=Election, and not {text!r}."
            ) from None
        events[day] = "; ".join(filter(None, [events.get(day), label]))
    return events


def _subset(network: "Network", texts: tuple[str, ...], periods: int | None) -> list[str]:
    from hemicycle.data.switching import long_serving

    if not texts and periods is None:
        return []
    if texts and periods is not None:
        raise InputError("Give either --subset or --subset-periods, not both.")
    if len(network.groups) < 2:
        raise InputError("Coherence needs at least two groups. Give them with --nodes.")
    actors = long_serving(network, 0)
    # An id may itself hold a comma.
    ids = [name for text in texts for name in ([text] if text in actors else comma_separated(text))]
    if unknown := [name for name in ids if name not in actors]:
        raise InputError(f"--subset: there is no actor {with_near_matches(unknown, actors)}.")
    chosen = list(dict.fromkeys(ids) if periods is None else long_serving(network, periods))
    if not 0 < len(chosen) < len(actors):
        raise InputError(
            f"The subset holds {len(chosen):,} of the {len(actors):,} actors, which leaves nothing "
            "to compare."
        )
    return chosen
