"""Limits on size, far above real use, so that a slip is refused before it fills the memory."""

from hemicycle.errors import LimitError

MAX_NODES = 5_000_000
MAX_PERIODS = 20_000
MAX_NODE_PERIODS = 200_000_000
MAX_PAIRS = 200_000_000
MAX_BYTES = 4 * 2**30


def check_limit(amount: float, limit: int, what: str, advice: str) -> None:
    """Raise if `amount` of `what` (a plural noun) is past the limit."""
    if amount > limit:
        raise LimitError(f"That makes {amount:,.0f} {what}, and the limit is {limit:,}. {advice}")


def check_size(periods: int, nodes: int) -> None:
    """Raise if a network of this shape is too large to hold."""
    advice = "Choose a longer --period, or fewer rows with --where."
    check_limit(nodes, MAX_NODES, "nodes", "Choose fewer rows with --where.")
    check_limit(periods, MAX_PERIODS, "periods", advice)
    check_limit(periods * nodes, MAX_NODE_PERIODS, "node-periods", advice)


def check_pairs(pairs: float) -> None:
    """Raise if a value for each of so many pairs is too much to hold."""
    advice = (
        f"They would take about {12 * pairs / 2**30:.1f} GB. Keep fewer nodes (--min-periods, "
        "--where) or fewer periods (--between)."
    )
    check_limit(pairs, MAX_PAIRS, "pairs", advice)
