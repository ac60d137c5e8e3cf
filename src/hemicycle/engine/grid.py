"""Finding the pairs of points that are near each other, as rows of the dyad kernel.

Points are cut into strips by their second coordinate, and sorted along each strip by their
first. Those within reach of a point are then one run in each of a few strips. Every strip ends
in a lane of far-off padding, so a run can be rounded up to whole lanes with no mask.
"""

from typing import NamedTuple

import numpy as np

from hemicycle.engine.compilation import compiled, subroutine
from hemicycle.engine.lanes import WIDTH

FAR = 1e9  # where padding stands
_STRIPS, _CELLS = 3.0, 16.0  # in one reach, across and along


class Grid(NamedTuple):
    """Cells as (side, strip, column). The last column of each strip holds its padding."""

    corner: tuple[float, float]
    cell_size: tuple[float, float]
    shape: tuple[int, int]  # columns without the padding, and strips
    starts: np.ndarray  # (cell + 1,): the first place of each
    places: np.ndarray  # (point,)


@subroutine
def _plane(positions: np.ndarray, slot: int) -> tuple[float, float]:
    """Further dimensions only add distance, so leaving them out loses no pair."""
    return float(positions[0, slot]), float(positions[1, slot]) if len(positions) > 1 else 0.0


@compiled
def sort_into_grid(positions: np.ndarray, sides: np.ndarray, reach: float) -> Grid:
    """Place the slots `sides[0]` up to `sides[2]`, with those from `sides[1]` on a second side.

    Their positions must be finite.
    """
    first, split, stop = sides[0], sides[1], sides[2]
    left, bottom, right, top = FAR, FAR, -FAR, -FAR
    for slot in range(first, stop):
        x, y = _plane(positions, slot)
        left, bottom, right, top = min(left, x), min(bottom, y), max(right, x), max(top, y)
    width, height = reach / _CELLS, reach / _STRIPS
    while ((right - left) / width + WIDTH) * ((top - bottom) / height + 1) > 16 * (stop - first):
        width, height = 2 * width, 2 * height
        if width > right - left and height > top - bottom:
            break
    columns, strips = int((right - left) / width) + 1, int((top - bottom) / height) + 1
    starts = np.empty((1 + (split < stop)) * strips * (columns + 1) + 1, np.int64)
    places = np.empty(stop - first, np.int64)
    starts.fill(0)
    for slot in range(first, stop):
        x, y = _plane(positions, slot)
        strip = (slot >= split) * strips + int((y - bottom) / height)
        places[slot - first] = strip * (columns + 1) + int((x - left) / width)
        starts[places[slot - first]] += 1
    for cell in range(columns, len(starts), columns + 1):
        starts[cell] = WIDTH
    for cell in range(1, len(starts)):
        starts[cell] += starts[cell - 1]
    for cell in range(columns, len(starts), columns + 1):
        starts[cell] -= WIDTH
    for point in range(len(places)):
        starts[places[point]] -= 1
        places[point] = starts[places[point]]
    return Grid((left, bottom), (width, height), (columns, strips), starts, places)


@compiled
def rows_within(
    grid: Grid, positions: np.ndarray, reaches: np.ndarray, directed: bool
) -> np.ndarray:
    """Rows that hold each pair at most once, and every pair within the reach of both its ends.

    `positions` and `reaches` are in the grid's order. If there are two sides, pairs join them.
    """
    (left, bottom), (width, height), (columns, strips) = grid.corner, grid.cell_size, grid.shape
    across = len(grid.starts) - 1 > strips * (columns + 1)
    size, longest = positions.shape[1], 0.0
    for place in range(size):
        longest = max(longest, reaches[place])
    most_strips = int(min(2 * longest / height + 2, strips))
    rows, count = np.empty((len(grid.places) * most_strips * (1 + directed), 7), np.int64), 0
    for own in range(strips):
        cells = own * (columns + 1)
        for place in range(grid.starts[cells], grid.starts[cells + columns]):
            (x, y), reach = _plane(positions, place), reaches[place]
            x, y = x - left, y - bottom
            lowest = int(max((y - reach) / height, 0.0)) if across else own
            for strip in range(lowest, int(min((y + reach) / height + 1, strips))):
                gap = max(strip * height - y, y - (strip + 1) * height, 0.0)
                half = np.sqrt(max(reach * reach - gap * gap, 0.0))
                base = (across * strips + strip) * (columns + 1)
                begin = grid.starts[base + int(max((x - half) / width, 0.0))]
                begin = begin if across or strip > own else place + 1
                end = grid.starts[base + int(min((x + half) / width + 1, columns))]
                length = (end - begin + WIDTH - 1) // WIDTH * WIDTH
                for role in range((1 + directed) * (length > 0)):
                    effects = place + role * size, begin + (directed - role) * size
                    for field, value in enumerate((0, place, begin, length, 0, *effects)):
                        rows[count, field] = value
                    count += 1
    return rows[:count]
