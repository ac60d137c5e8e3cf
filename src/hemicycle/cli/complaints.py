"""Error messages that say what to type instead."""

import re
from collections.abc import Sequence

from cyclopts import CycloptsError, UnknownCommandError, UnusedCliTokensError

from hemicycle.data.wording import listed, with_near_matches

_NETWORK_COMMANDS = ("polarization", "paths", "regimes", "network")
_EDGE_COLUMN_MISSING = re.compile(r"--columns \S*(time|source|target)=")
_EDGE_LIST_HINT = (
    "An edge list needs time, source and target, as in --columns time=Year,source=A,target=B. "
    "For party rosters add --from memberships, and for who did what, --from events --project."
)


def misuse(error: CycloptsError, words: list[str], known: Sequence[str]) -> str:
    """What is wrong with the words typed, and what to type. `known` are the commands."""
    if isinstance(error, UnknownCommandError):
        missed = with_near_matches((error.unused_tokens or words)[:1], known)
        return f"There is no command {missed}. Choose from {', '.join(known)}."
    command = " ".join(["hemicycle", *(error.command_chain or ())])
    message = str(error)
    if isinstance(error, UnusedCliTokensError):
        advice = "Put quotes around a name that has spaces."
        if words[0] == "spectrum":
            advice = "Say what a file holds, with --votes FILE or --follows FILE."
        message = f"Nothing here takes {listed(error.unused_tokens or ())}. {advice}"
    return f"{message} See `{command} --help` for an example."


def with_hint(message: str, words: list[str]) -> str:
    """A reader cannot know that the user never chose to have a file read as an edge list."""
    if not _EDGE_COLUMN_MISSING.search(message) or any(w.startswith("--from") for w in words):
        return message
    return f"{message} {_EDGE_LIST_HINT}" if words[0] in _NETWORK_COMMANDS else message
