"""Compiling with numba: the shared settings, the cache, and telling the user about the wait."""

import hashlib
import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, cast

import numba
from numba.core import event
from numba.extending import overload
from platformdirs import user_cache_path

from hemicycle.progress import Progress, Step

# No "nnan" or "ninf": NaN marks an unobserved tie, and a diverging trajectory must be noticed.
_SETTINGS = {"error_model": "numpy", "fastmath": {"contract", "nsz"}}
_INTERNAL = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
COMPILING = "Compiling for this machine (first run only)"


def compiled[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile on first call, without the GIL, and keep the machine code on disk."""
    # numba checks only the function's own file, and would serve stale code after a change in
    # a file that it calls. So the folder's name covers every source that the module uses.
    root = Path(os.environ.get("HEMICYCLE_CACHE") or user_cache_path("hemicycle"))
    jit = numba.njit(cache=True, nogil=True, no_cfunc_wrapper=True, _nrt=True, **_SETTINGS)
    previous = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(root / "compiled" / _fingerprint(function.__module__))
    try:
        return cast(Function, jit(function))
    finally:
        numba.config.CACHE_DIR = previous


def subroutine[Function: Callable[..., Any]](function: Function) -> Function:
    """A function that only compiled code calls. It counts no references, so cannot allocate."""
    return cast(Function, numba.njit(**_INTERNAL, **_SETTINGS)(function))


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """A subroutine merged into each caller, where constant arguments remove its branches."""
    return cast(Function, numba.njit(forceinline=True, **_INTERNAL, **_SETTINGS)(function))


def template[Function: Callable[..., Any]](function: Function) -> Function:
    """A helper that takes a compiled function as an argument; its callers can still be cached."""
    return cast(Function, numba.njit(inline="always", **_SETTINGS)(function))


def by_type(choices: dict[type, Any]) -> Callable[..., Any]:
    """For compiled code: the choice that suits the first argument. Only that one is compiled."""

    def chosen(first: Any, *rest: Any) -> Any:
        return choices[type(first)](first, *rest)

    @overload(chosen, jit_options={**_INTERNAL, **_SETTINGS}, strict=False)
    def _(first: Any, *rest: Any) -> Any:
        function = choices[first.instance_class]
        return lambda first, *rest: function(first, *rest)

    return chosen


def _fingerprint(module: str) -> str:
    used, waiting = set(), {module}
    while waiting:
        used.add(name := waiting.pop())
        for value in list(vars(sys.modules[name]).values()):
            home = getattr(value, "__module__", None) or getattr(value, "__name__", "")
            if str(home).startswith("hemicycle.") and home not in used:
                waiting.add(home)
    sources = (Path(str(sys.modules[name].__file__)).read_bytes() for name in sorted(used))
    return hashlib.sha256(b"".join(sources)).hexdigest()[:16]


class _CompilerClock(event.Listener, threading.local):
    """The CPU time that each thread has spent compiling, or loading compiled code."""

    depth, seconds = 0, 0.0

    def on_start(self, _: Any) -> None:
        self.seconds -= time.thread_time() if self.depth == 0 else 0.0
        self.depth += 1

    def on_end(self, _: Any) -> None:
        self.depth -= 1
        self.seconds += time.thread_time() if self.depth == 0 else 0.0


_compiler_clock = _CompilerClock()
event.register("numba:compiler_lock", _compiler_clock)


def working_time() -> float:
    """This thread's CPU seconds, less those spent on compilation."""
    return time.thread_time() - _compiler_clock.seconds


class _Announcer(event.Listener):
    def __init__(self, progress: Progress) -> None:
        self.progress = progress
        self.announced = False

    def on_start(self, _: Any) -> None:
        if not self.announced:
            self.announced = True
            self.progress(Step(COMPILING))

    def on_end(self, _: Any) -> None:
        pass


@contextmanager
def announcing_compilation(progress: Progress) -> Iterator[None]:
    """Report once if anything inside has to be compiled rather than read from the cache."""
    with event.install_listener("numba:compile", _Announcer(progress)):
        yield
