"""Spare threads that help one chain, and the counters by which compiled code shares out work.

A gradient takes less time than waking a thread does. So helpers stay in compiled code for a
whole trajectory, watching a counter, and the chain's own thread waits only for work under way.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

from numba import types
from numba.extending import intrinsic

from hemicycle.engine.compilation import working_time


class Crew:
    """Threads beside the caller's own. They end when the crew is no longer referred to."""

    def __init__(self, helpers: int) -> None:
        self.helpers, self.cpu_seconds = helpers, 0.0
        self._pool = ThreadPoolExecutor(max(helpers, 1))

    @contextmanager
    def running(self, work: Callable[[], None], stop: Callable[[], None], most: int) -> Iterator:
        """Have up to `most` helpers do `work`, which must return once `stop` has been called."""
        shifts = [self._pool.submit(_timed, work) for _ in range(min(self.helpers, most))]
        try:
            yield
        finally:
            stop()
            for shift in shifts:
                self.cpu_seconds += shift.result()


ALONE = Crew(0)


def _timed(work: Callable[[], None]) -> float:
    began = working_time()
    work()
    return working_time() - began


def _atomic(counters: Any, emit: Callable[..., Any], *rest: Any) -> Any:
    assert counters.dtype == types.int64

    def code(context: Any, builder: Any, _: Any, values: Any) -> Any:
        data = context.make_array(counters)(context, builder, values[0]).data
        return emit(builder, builder.gep(data, [values[1]]), *values[2:])

    return types.int64(counters, types.intp, *rest), code


@intrinsic
def peek(_: Any, counters: Any, index: Any) -> Any:
    """A counter's value, with all that was written before it was set."""
    return _atomic(counters, lambda builder, at: builder.load_atomic(at, "acquire", 8))


@intrinsic
def post(_: Any, counters: Any, index: Any, value: Any) -> Any:
    """Set a counter."""
    return _atomic(counters, lambda b, at, x: b.atomic_rmw("xchg", at, x, "acq_rel"), types.int64)


@intrinsic
def count_up(_: Any, counters: Any, index: Any, step: Any) -> Any:
    """Add to a counter, and return what it was."""
    return _atomic(counters, lambda b, at, x: b.atomic_rmw("add", at, x, "acq_rel"), types.int64)
