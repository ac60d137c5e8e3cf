"""Running chains side by side until they agree."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, Protocol

import numpy as np

from hemicycle.engine.chain import Chain, Draws, advance, begin
from hemicycle.engine.compilation import announcing_compilation
from hemicycle.engine.posterior import Posterior
from hemicycle.inference.diagnostics import falls_short, held_apart, mixing
from hemicycle.inference.settings import whole_number
from hemicycle.progress import Progress, Step, silent
from hemicycle.tasks import core_count, random_stream, workers

WARMUP = 500
_LONGER_WARMUP = 4
_CLEARLY_APART = 1.04  # an R-hat that chains which mix well do not reach by chance
_FIRST_CHECK = 400
_MOST_STATES = 100  # whole states kept for each chain; globals are kept at every draw
_MOST_COORDINATES = 5_000_000  # in all those states, where that makes them fewer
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
            if (value := getattr(self, name)) is not None or name != "draws":
                object.__setattr__(self, name, whole_number(name, value, least))

    def stops(self) -> Iterator[int]:
        """The numbers of draws at which sampling may end."""
        draws = _FIRST_CHECK
        while self.draws is None and draws < self.max_draws:
            yield draws
            draws = -(-draws * 5 // 400) * 100
        yield self.draws or self.max_draws


class _Counted(Protocol):
    @property
    def iteration(self) -> int: ...


class Sampler[AnyChain: _Counted](NamedTuple):
    """How a model's chains move. What they do must depend on their iteration counts alone."""

    begin: Callable[[int], AnyChain]  # the chain with this index, at its start
    advance: Callable[[AnyChain, int, int], tuple[AnyChain, Draws]]  # up to an iteration; a stride
    judged: int  # so many of the observed quantities, from the first, decide convergence
    most_states: int = _MOST_STATES
    gives_up: bool = False  # as soon as the chains are seen to be in different modes


class Run[AnyChain: _Counted](NamedTuple):
    """All chains at the same iteration, with what each has recorded."""

    chains: list[AnyChain]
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
    may_restart: bool = False,
    resume: Run[Chain] | None = None,
    executor: Executor | None = None,
    progress: Progress = silent,
    after_round: Callable[[Run[Chain]], None] = lambda run: None,
) -> Run[Chain]:
    """Run Hamiltonian chains by the plan. The first `judged` quantities decide convergence.

    If they `may_restart`, chains that settle in different modes all begin again with a longer
    warm-up. None is favoured, so that their agreement is as much a test as it was.
    """
    # Another executor's workers may have other chains to run, so they get no more threads.
    threads = max(core_count() // plan.chains, 1) if executor is None else 1
    most_states = int(np.clip(_MOST_COORDINATES // posterior.layout.zoomed, 25, _MOST_STATES))
    plan = replace(plan, warmup=resume.chains[0].warmup) if resume else plan
    abandoned: list[Chain] = []
    with announcing_compilation(progress), workers(executor) as pool:
        while True:
            again = may_restart and _LONGER_WARMUP * plan.warmup <= plan.max_draws / 2
            sampler = Sampler(
                partial(_begin, posterior, plan, seed, [_costs(chain) for chain in abandoned]),
                partial(advance, posterior, threads=threads),
                judged,
                most_states,
                gives_up=again,
            )
            run = run_chains(sampler, plan, resume, pool, progress, after_round)
            if not (again and _in_modes(_judged(sampler, run))):
                return run
            progress(Step("The chains are in different modes, so they start again"))
            plan = replace(plan, warmup=_LONGER_WARMUP * plan.warmup)
            abandoned, resume = run.chains, None


def run_chains[AnyChain: _Counted](
    sampler: Sampler[AnyChain],
    plan: Plan,
    resume: Run[AnyChain] | None,
    pool: Executor,
    progress: Progress,
    after_round: Callable[[Run[AnyChain]], None],
) -> Run[AnyChain]:
    """Advance any sampler's chains in rounds of about a second, until the plan is met."""
    run = resume or _joined(list(pool.map(partial(_start, sampler), range(plan.chains))))
    piece = 1
    for stop in plan.stops():
        if run.length > stop:
            continue
        while (done := run.chains[0].iteration) < plan.warmup + stop:
            progress(_step(plan, done, stop))
            until, began = min(done + piece, plan.warmup + stop), time.monotonic()
            run = _thinned(run, until - plan.warmup, sampler.most_states)
            ends, strides = [until] * plan.chains, [run.stride] * plan.chains
            run = _joined(list(pool.map(sampler.advance, run.chains, ends, strides)), run)
            # Rounds only pace progress and checkpoints: the draws do not depend on them.
            pace = (until - done) / (time.monotonic() - began + 1e-9)
            piece = int(np.clip(pace * _ROUND_SECONDS, 1, 10 * piece))
            after_round(run)
        columns = [] if plan.draws else _judged(sampler, run)
        short = [column for column in columns if falls_short(mixing(column))]
        if not short or (sampler.gives_up and _in_modes(short)):
            break
    progress(Step("Sampling", run.length, run.length))
    return run


def _judged(sampler: Sampler, run: Run) -> list[np.ndarray]:
    return list(run.stacked("observed").transpose(2, 0, 1)[: sampler.judged])


def _in_modes(columns: list[np.ndarray]) -> bool:
    return any(held_apart(column, _CLEARLY_APART) for column in columns)


def _costs(chain: Chain) -> tuple[int, float]:
    return chain.gradient_evaluations, chain.cpu_seconds


def _begin(
    posterior: Posterior, plan: Plan, seed: int, spent: list[tuple[int, float]], index: int
) -> Chain:
    chain = begin(posterior, plan.warmup, random_stream(seed, index))
    gradients, seconds = spent[index] if spent else (0, 0.0)
    return replace(
        chain,
        gradient_evaluations=chain.gradient_evaluations + gradients,
        cpu_seconds=chain.cpu_seconds + seconds,
    )


def _start[AnyChain: _Counted](sampler: Sampler[AnyChain], index: int) -> tuple[AnyChain, Draws]:
    return sampler.advance(sampler.begin(index), 0, 1)


def _step(plan: Plan, done: int, stop: int) -> Step:
    if done < plan.warmup:
        return Step("Warming up", done, plan.warmup)
    return Step("Sampling", done - plan.warmup, stop)


def _thinned(run: Run, length: int, most_states: int) -> Run:
    """Drop every other kept state for as long as `length` draws would keep too many."""
    while length > most_states * run.stride:
        draws = [draws._replace(states=draws.states[::2]) for draws in run.draws]
        run = Run(run.chains, draws, 2 * run.stride)
    return run


def _joined[AnyChain: _Counted](
    outcomes: list[tuple[AnyChain, Draws]], before: Run | None = None
) -> Run:
    chains, fresh = [chain for chain, _ in outcomes], [draws for _, draws in outcomes]
    if before is None:
        return Run(chains, fresh)
    pairs = zip(before.draws, fresh, strict=True)
    joined = [Draws(*map(np.concatenate, zip(old, new, strict=True))) for old, new in pairs]
    return Run(chains, joined, before.stride)
