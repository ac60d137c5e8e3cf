"""Results to figures: `hemicycle.plot.NAME(result)` returns a matplotlib figure.

Every function in this package that is marked `@styled` is offered here, and loads on first use.
"""

import sys
from collections.abc import Callable, Iterator
from importlib import import_module
from pkgutil import iter_modules
from types import ModuleType
from typing import Any

_MODULES = tuple(module.name for module in iter_modules(__path__))


def _figures() -> Iterator[tuple[str, Callable[..., Any]]]:
    for module in _MODULES:
        for name, value in vars(import_module(f"{__name__}.{module}")).items():
            if getattr(value, "draws_figure", False) and not name.startswith("_"):
                yield name, value


class _Package(ModuleType):
    def __getattr__(self, name: str) -> Any:
        if name in _MODULES:
            module = import_module(f"{__name__}.{name}")
            return getattr(module, name, module)
        if not name.startswith("_"):
            for known, function in _figures():
                if known == name:
                    return function
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __setattr__(self, name: str, value: Any) -> None:
        # Importing spectrum.py must not hide the function `spectrum` behind its module.
        if isinstance(value, ModuleType):
            value = getattr(value, name, value)
        super().__setattr__(name, value)

    def __dir__(self) -> list[str]:
        return sorted(dict(_figures()))


sys.modules[__name__].__class__ = _Package
