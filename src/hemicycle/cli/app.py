"""The `hemicycle` program. A command's file is imported only when that command is named."""

import atexit
import gc
import sys
from collections.abc import Sequence
from contextlib import ExitStack

from cyclopts import App, CycloptsError, Parameter

from hemicycle import __version__
from hemicycle.cli import complaints, invocation, terminal
from hemicycle.errors import HemicycleError

_COMMANDS = {
    "demo": "See it work on a simulated legislature. Needs no data.",
    "polarization": "Are groups drawn to their own side, or pushed from the other?",
    "paths": "Where is each actor heading, and are parties growing coherent?",
    "regimes": "When did the structure of a network break?",
    "key-figures": "Who are the key figures in the news, and when did that change?",
    "spectrum": "Where does everyone stand, by votes or by followers?",
    "compare": "Which of several saved fits describes the data best?",
    "extend": "Add draws to a saved fit.",
    "network": "Build a network from records, and save or export it.",
    "report": "Write the report of a saved result.",
}
_SIMULATORS = {
    "clsna": "Groups that polarize or flock together, for `polarization`.",
    "paths": "Actors who move along paths, for `paths`.",
    "regimes": "A network whose structure breaks, for `regimes`.",
}


def _register(parent: App, package: str, commands: dict[str, str], words: list[str]) -> None:
    for rank, (name, purpose) in enumerate(commands.items()):
        function = name.replace("-", "_")
        # A command that is named shows its whole docstring; one that is only listed, its purpose.
        listing = None if name in words else purpose
        parent.command(f"{package}.{function}:{function}", name=name, help=listing, sort_key=rank)


def _app(words: list[str]) -> App:
    app = App(
        name="hemicycle",
        help="Measure polarization, realignment and regime change in political records.\n\n"
        "Start with `hemicycle demo`. Every command has an example under `--help`.",
        version=__version__,
        default_parameter=Parameter(negative=()),
        result_action="return_value",
        suppress_keyboard_interrupt=False,
    )
    simulate = App(name="simulate", help="Make data whose truth is known.", sort_key=len(_COMMANDS))
    _register(app, "hemicycle.cli", _COMMANDS, words)
    _register(simulate, "hemicycle.cli.simulate", _SIMULATORS, words)
    app.command(simulate)
    return app


def _tune_process() -> None:
    """Savings that only a program with the process to itself may make."""
    # Imports and figures make millions of lasting objects, which the collector need not revisit.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command, and return the exit status."""
    words = list(sys.argv[1:] if arguments is None else arguments)
    if arguments is None:
        _tune_process()
    invocation.WORDS.set(words)
    try:
        with ExitStack() as resources:
            invocation.RESOURCES.set(resources)
            _app(words)(words, exit_on_error=False, print_error=False)
    except CycloptsError as error:
        known = [*_SIMULATORS] if words[:1] == ["simulate"] else [*_COMMANDS, "simulate"]
        terminal.complain(complaints.misuse(error, words, known))
        return 2
    except (HemicycleError, OSError) as error:
        terminal.complain(complaints.with_hint(str(error), words))
        return 1
    except MemoryError:
        terminal.complain("Out of memory. Keep fewer nodes or periods, or ask for fewer draws.")
        return 1
    except KeyboardInterrupt as interruption:
        terminal.aside(" ".join(["Stopped.", *getattr(interruption, "__notes__", ())]))
        return 130
    return 0
