"""Running chains side by side until they agree."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from numbers import Integral
from typing import NamedTuple

import numpy as np

from hemicycle.engine.chain import Chain, Draws, advance, begin
from hemicycle.engine.compilation import announcing_compilation
from hemicycle.engine.posterior import Posterior
from hemicycle.errors import ModelError
from hemicycle.inference.diagnostics import falls_short, mixing
from hemicycle.progress import Progress, Step, silent
from hemicycle.tasks import random_stream, workers

WARMUP = 500
_FIRST_CHECK = 400
_MOST_STATES = 100  # whole states kept for each chain; globals are kept at every draw
_ROUND_SECONDS = 1.0


@dataclass(frozen=True)
class Plan:
    """How long to sample, for each chain. With no `draws`: until converged, or `max_draws`."""

    chains: int = 4
    warmup: int = WARMUP
    draws: int | None = None
    max_draws: int = 2000

    def __post_init__(self) -> None:
        for name, least in {"chains": 1, "warmup": 20, "draws": 10, "max_draws": 10}.items():
            value = getattr(self, name)
            if value is None and name == "draws":
                continue
            if not isinstance(value, Integral) or value < least:
                raise ModelError(f"{name} must be a whole number, {least} or more, not {value!r}.")
            object.__setattr__(self, name, int(value))

    def stops(self) -> Iterator[int]:
        """The numbers of draws at which sampling may end."""
        draws = _FIRST_CHECK
        while self.draws is None and draws < self.max_draws:
            yield draws
            draws = -(-draws * 5 // 400) * 100
        yield self.draws or self.max_draws


class Run(NamedTuple):
    """All chains at the same iteration, with what each has recorded."""

    chains: list[Chain]
    draws: list[Draws]
    stride: int = 1  # between the draws whose whole states are kept

    @property
    def length(self) -> int:
        return len(self.draws[0].observed)

    def stacked(self, field: str) -> np.ndarray:
        """One field of `Draws`, with chains on the first axis."""
        return np.array([getattr(draws, field) for draws in self.draws])


def sample(
    posterior: Posterior,
    plan: Plan,
    seed: int,
    judged: int,
    *,
    resume: Run | None = None,
    executor: Executor | None = None,
    progress: Progress = silent,
    after_round: Callable[[Run], None] = lambda run: None,
) -> Run:
    """Sample by the plan. The first `judged` observed quantities decide convergence."""
    with announcing_compilation(progress), workers(executor) as pool:
        run = resume or _joined(
            list(pool.map(partial(_start, posterior, plan, seed), range(plan.chains)))
        )
        piece = 1
        for stop in plan.stops():
            if run.length > stop:
                continue
            while (done := run.chains[0].iteration) < plan.warmup + stop:
                progress(_step(plan, done, stop))
                until, began = min(done + piece, plan.warmup + stop), time.monotonic()
                run = _thinned(run, until - plan.warmup)
                step = partial(advance, posterior, until=until, stride=run.stride)
                run = _joined(list(pool.map(step, run.chains)), run)
                # Rounds only pace progress and checkpoints: the draws do not depend on them.
                pace = (until - done) / (time.monotonic() - began + 1e-9)
                piece = int(np.clip(pace * _ROUND_SECONDS, 1, 10 * piece))
                after_round(run)
            observed = run.stacked("observed")
            if not any(falls_short(mixing(observed[:, :, k])) for k in range(judged)):
                break
    progress(Step("Sampling", run.length, run.length))
    return run


def _start(posterior: Posterior, plan: Plan, seed: int, index: int) -> tuple[Chain, Draws]:
    return advance(posterior, begin(posterior, plan.warmup, random_stream(seed, index)), until=0)


def _step(plan: Plan, done: int, stop: int) -> Step:
    if done < plan.warmup:
        return Step("Warming up", done, plan.warmup)
    return Step("Sampling", done - plan.warmup, stop)


def _thinned(run: Run, length: int) -> Run:
    """Drop every other kept state for as long as `length` draws would keep too many."""
    while length > _MOST_STATES * run.stride:
        draws = [draws._replace(states=draws.states[::2]) for draws in run.draws]
        run = Run(run.chains, draws, 2 * run.stride)
    return run


def _joined(outcomes: list[tuple[Chain, Draws]], before: Run | None = None) -> Run:
    chains, fresh = [chain for chain, _ in outcomes], [draws for _, draws in outcomes]
    if before is None:
        return Run(chains, fresh)
    pairs = zip(before.draws, fresh, strict=True)
    joined = [Draws(*map(np.concatenate, zip(old, new, strict=True))) for old, new in pairs]
    return Run(chains, joined, before.stride)
