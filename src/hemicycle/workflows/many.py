"""Running many fits: a whole fit is one task, so that cores are never asked for twice."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from typing import Any

from hemicycle.data.network import Network
from hemicycle.engine.compilation import announcing_compilation
from hemicycle.models.latent.result import LatentResult
from hemicycle.models.latent.specification import LatentModel
from hemicycle.progress import Progress, Step
from hemicycle.tasks import fan_out


def fit_alone(model: LatentModel, network: Network, **sampling: Any) -> LatentResult:
    """One fit whose chains take turns on a single core."""
    with ThreadPoolExecutor(1) as core:
        return model.fit(network, executor=core, **sampling)


def run_many[Task, Outcome](
    function: Callable[[Task], Outcome],
    tasks: Sequence[Task],
    stage: str,
    executor: Executor | None,
    progress: Progress,
) -> list[Outcome]:
    """`function(task)` for each task, in order."""
    outcomes: list[Outcome] = []
    progress(Step(stage, 0, len(tasks)))
    with announcing_compilation(progress):
        for outcome in fan_out(function, tasks, executor):
            outcomes.append(outcome)
            progress(Step(stage, len(outcomes), len(tasks)))
    return outcomes
