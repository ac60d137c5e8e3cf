"""Numbers with their uncertainty, as they read in a sentence."""

from collections.abc import Sequence

import numpy as np

from hemicycle.inference.diagnostics import interval


def estimate(draws: np.ndarray) -> str:
    """`0.49, 95% interval 0.44 to 0.54`, to two figures of the interval's width."""
    bounds = interval(draws.ravel())
    width = float(bounds["upper"] - bounds["lower"])
    digits = int(np.clip(1 - np.floor(np.log10(width)), 0, 6)) if width else 2
    mean, lower, upper = (f"{bounds[key]:.{digits}f}" for key in ("mean", "lower", "upper"))
    return f"{mean}, 95% interval {lower} to {upper}"


def probability(value: float) -> str:
    """Never 0 or 1, which no finite number of draws can show."""
    bound = "above 0.99" if value > 0.99 else "below 0.01" if value < 0.01 else f"{value:.2f}"
    return f"probability {bound}"


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def in_series(items: Sequence[str]) -> str:
    """`a`, `a and b`, `a, b and c`."""
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))
