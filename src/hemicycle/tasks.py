"""Seeds, and the one way to run many independent tasks."""

import os
import secrets
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from numbers import Integral

import numpy as np
from threadpoolctl import threadpool_limits

from hemicycle.errors import InputError

# Keys of `random_stream` for what follows a fit. A chain's key is its one number.
CHECKING, FORECASTING, HIDING, RESAMPLING = ((0, purpose) for purpose in range(1, 5))


def resolve_seed(seed: int | None) -> int:
    """The given seed, or a fresh one that the result can record."""
    if seed is None:
        return secrets.randbelow(2**31)
    if not isinstance(seed, Integral) or seed < 0:
        raise InputError(f"The seed must be a whole number, 0 or more, and not {seed!r}.")
    return int(seed)


def random_stream(seed: int, *key: int) -> np.random.Generator:
    """The generator of one task. It depends on its key, and not on who runs it or when."""
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=key))


def core_count() -> int:
    """The cores that this process may use."""
    return os.process_cpu_count() or 1


@contextmanager
def workers(executor: Executor | None = None) -> Iterator[Executor]:
    """The caller's executor, or a thread for each core (compiled code releases the GIL)."""
    # BLAS threads would compete with the tasks, and make sums depend on the number of cores.
    with threadpool_limits(limits=1):
        if executor is not None:
            yield executor
            return
        pool = ThreadPoolExecutor(core_count())
        try:
            yield pool
        finally:
            pool.shutdown(cancel_futures=True)


def fan_out[Task, Outcome](
    function: Callable[[Task], Outcome], tasks: Iterable[Task], executor: Executor | None = None
) -> Iterator[Outcome]:
    """Yield `function(task)` for each task, in order, computed in parallel."""
    with workers(executor) as pool:
        yield from pool.map(function, tasks)
