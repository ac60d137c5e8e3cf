import shlex
from typing import NamedTuple

import pytest

from hemicycle.cli.app import main


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Run a command line in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run_command(line):
        return Outcome(main(shlex.split(line)), *capsys.readouterr())

    return run_command
