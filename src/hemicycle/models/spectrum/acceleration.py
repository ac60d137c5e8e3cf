"""Anderson acceleration of a slowly converging iteration."""

from collections.abc import Callable

import numpy as np

_MEMORY = 10
_CLOSE = 1.5  # plain steps until changes are this small, where the map is nearly linear
_PATIENCE = 30  # steps without a smaller change, after which all steps are halved


def fixed_point(
    step: Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]],
    state: np.ndarray,
    tolerance: float,
    most_steps: int,
) -> tuple[np.ndarray, int, bool]:
    """Iterate `step`, which returns the next state and a natural unit for each of its entries.

    Returns the last state, the steps taken, and whether no entry moved more than `tolerance`.
    """
    outputs: list[np.ndarray] = []
    changes: list[np.ndarray] = []
    stride, smallest, smallest_at = 1.0, np.inf, 0
    for taken in range(1, most_steps + 1):
        output, units = step(state)
        change = (output - state) / units
        largest = np.abs(change).max()
        if largest < tolerance:
            return output, taken, True
        if change @ change < smallest:
            smallest, smallest_at = change @ change, taken
        elif taken - smallest_at >= _PATIENCE:
            stride, smallest, outputs, changes = stride / 2, np.inf, [], []
        output = state + stride * (output - state)
        if changes and change @ change > 4 * changes[-1] @ changes[-1]:
            # The extrapolation overshot: go back to the last plain step.
            state, outputs, changes = outputs[-1], [], []
            continue
        state = output
        if largest > _CLOSE:
            outputs, changes = [], []
            continue
        outputs, changes = [*outputs[-_MEMORY:], output], [*changes[-_MEMORY:], change]
        if len(changes) > 1:
            differences = np.diff(changes, axis=0)
            mix = np.linalg.lstsq(differences @ differences.T, differences @ change, 1e-10)[0]
            state = output - mix @ np.diff(outputs, axis=0)
    return output, most_steps, False
