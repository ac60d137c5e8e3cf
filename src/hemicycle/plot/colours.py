"""Colours that people with colour blindness can tell apart, and which group gets which."""

from collections.abc import Sequence
from itertools import cycle

from hemicycle.data.groups import NOT_GROUPS
from hemicycle.data.wording import folded

INK = "#1f2430"
MUTED = "#6b7280"
FAINT = "#e5e7eb"
NO_GROUP = "#a3a8b1"
BETWEEN = INK

BLUE = "#0072b2"
RED = "#d1401f"
# After Okabe and Ito's palette, followed by Paul Tol's muted one.
PALETTE = (
    BLUE, RED, "#009e73", "#e69f00", "#cc79a7", "#56b4e9",
    "#332288", "#999933", "#882255", "#44aa99", "#aa4499", "#117733", "#ddcc77",
)  # fmt: skip
MARKERS = ("o", "^", "s", "D", "v", "P", "X")

# 100 and 200 are Voteview's party codes.
_CONVENTIONAL = {
    **dict.fromkeys(["d", "dem", "democrat", "democrats", "democratic", "100"], BLUE),
    **dict.fromkeys(["r", "rep", "gop", "republican", "republicans", "200"], RED),
}


def group_colours(groups: Sequence[str]) -> dict[str, str]:
    """A colour for each group and grey for those in none. Pass all groups, as `network.groups`."""
    groups = [group for group in groups if group not in NOT_GROUPS]
    colours: dict[str, str] = {}
    for group in groups:
        colour = _CONVENTIONAL.get(folded(group).removesuffix(" party"))
        if colour and colour not in colours.values():
            colours[group] = colour
    free = cycle([colour for colour in PALETTE if colour not in colours.values()])
    ordered = {group: colours.get(group) or next(free) for group in groups}
    return ordered | dict.fromkeys(NOT_GROUPS, NO_GROUP)


def group_markers(groups: Sequence[str]) -> dict[str, str]:
    """A marker for each group, so that a figure survives printing in grey."""
    return dict(zip(groups, cycle(MARKERS))) | dict.fromkeys(NOT_GROUPS, "o")
