"""What `polarization` and `paths` share: their options, and the way from them to a folder."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, get_type_hints

from cyclopts import CoercionError, Group, Parameter, convert

from hemicycle.cli.analysis import run_analysis, run_digest
from hemicycle.cli.options import MODEL, Family, Output, Sampling, comma_separated
from hemicycle.cli.preparation import split_covariates
from hemicycle.data.wording import with_near_matches
from hemicycle.errors import InputError
from hemicycle.progress import Progress, Step
from hemicycle.workflows.preparation import Preparation, prepare

if TYPE_CHECKING:
    from hemicycle.data.network import Network
    from hemicycle.models.latent.result import LatentResult
    from hemicycle.models.latent.specification import LatentModel
    from hemicycle.reporting.content import Digest

QUESTIONS = Group("Further questions", sort_key=1.5)
_MODEL = Parameter(group=MODEL)
_QUESTION = Parameter(group=QUESTIONS, show_default=False)
# Lists, and what changes only how a fit is shown or makes it incomparable.
_NOT_COMPARED = ("covariates", "breaks_at", "left", "count_pairs", "as_published")


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class LatentOptions:
    """The options of every latent space model.

    Parameters
    ----------
    dimensions
        Of the latent space.
    family
        The distribution of a tie: binary, a count, or any real value.
    sociality
        Give each node an effect, so that being active is not read as being central.
    left
        The group or node to put on the left of the map.
    kernel
        Visit every pair (exact), or leave out those too far apart to matter (sparse). By default
        large sparse networks take the second.
    forecast
        Also write forecast.csv, with each pair's expected tie in the next period.
    compare
        Fit and rank a model for each value of an option, as in dimensions=1,2,3. If repeated, for
        every combination.
    holdout
        With --compare, rank by refitting with this share of the pairs hidden, such as 0.1.
    """

    dimensions: Annotated[int, _MODEL] = 2
    family: Annotated[Family, _MODEL] = "bernoulli"
    sociality: Annotated[bool, _MODEL] = False
    left: Annotated[str | None, _MODEL] = None
    kernel: Annotated[Literal["auto", "exact", "sparse"], _MODEL] = "auto"
    forecast: Annotated[bool, _QUESTION] = False
    compare: Annotated[tuple[str, ...], _QUESTION] = ()
    holdout: Annotated[float | None, _QUESTION] = None

    def __post_init__(self) -> None:
        if self.holdout is not None and not self.compare:
            raise InputError("--holdout ranks several models. Name them with --compare.")
        if self.holdout is not None and not 0 < self.holdout < 1:
            raise InputError(f"--holdout is a share between 0 and 1, and not {self.holdout:g}.")
        if self.forecast and self.compare:
            raise InputError("--forecast is made from one fit, so it does not go with --compare.")


DEFAULT_LATENT = LatentOptions()


@dataclass(frozen=True)
class LatentJob:
    """A command's inputs and shared options."""

    name: str
    inputs: Sequence[str]
    options: LatentOptions
    preparation: Preparation
    seed: int | None
    sampling: Sampling
    output: Output

    def settings(self) -> dict[str, Any]:
        """The keywords that every latent model takes."""
        names = ("dimensions", "family", "sociality", "left", "kernel")
        covariates, _ = split_covariates(self.inputs, self.preparation)
        return {"covariates": covariates} | {name: getattr(self.options, name) for name in names}

    def run(
        self,
        model: "LatentModel",
        requests: "Callable[[Network], Mapping[str, Any]]" = lambda network: {},
    ) -> None:
        """Fit the model, or compare its variants. `requests` says what else to report."""
        if self.options.compare:
            self._compare(variants(model, self.options.compare))
            return

        def fit(progress: Progress, checkpoint: Path) -> "LatentResult":
            from hemicycle.workflows.output import with_record

            network = self._network(progress)
            asked = {"forecast": self.options.forecast, **requests(network)}
            arguments = {"seed": self.seed, "checkpoint": checkpoint, **self.sampling.arguments()}
            result = model.fit(network, progress=progress, **arguments)
            return with_record(result, **{name: value for name, value in asked.items() if value})

        run_analysis(self.name, self.output, fit)

    def refit(self, name: str, digest: "Callable[..., Digest]") -> None:
        """Write the page that `digest(network, seed=, progress=, **sampling)` returns."""
        from hemicycle.tasks import resolve_seed

        seed = resolve_seed(self.seed)

        def compute(progress: Progress) -> "Digest":
            network = self._network(progress)
            return digest(network, seed=seed, progress=progress, **self.sampling.arguments())

        run_digest(name, self.output, seed, compute)

    def _network(self, progress: Progress) -> "Network":
        progress(Step("Reading the data"))
        return prepare(self.inputs, split_covariates(self.inputs, self.preparation)[1])

    def _compare(self, models: "Mapping[str, LatentModel]") -> None:
        from hemicycle.workflows.digests import variants_digest

        self.refit("compare", partial(variants_digest, models, holdout=self.options.holdout))


def variants(model: "LatentModel", texts: Sequence[str]) -> "dict[str, LatentModel]":
    """A model for each combination of the values in `NAME=A,B`, by a name that lists them."""
    types = get_type_hints(type(model))
    known = [name for name in types if name not in _NOT_COMPARED]
    choices: dict[str, list[Any]] = {}
    for text in texts:
        option, _, values = text.partition("=")
        name = option.strip().replace("-", "_")
        if name not in known:
            raise InputError(
                f"--compare cannot vary {with_near_matches([name], known)}. It takes NAME=A,B, "
                f"where NAME is one of {', '.join(known)}."
            )
        for value in comma_separated(values):
            try:
                choices.setdefault(name, []).append(convert(types[name], [value]))
            except CoercionError:
                raise InputError(f"--compare: {value!r} is no value of {name}.") from None
    models = {}
    for chosen in product(*choices.values()):
        settings = dict(zip(choices, chosen, strict=True))
        label = ", ".join(f"{name}={str(value).lower()}" for name, value in settings.items())
        models[label] = replace(model, **settings)
    if len(models) < 2:
        raise InputError("--compare needs at least two values, as in dimensions=1,2.")
    return models
