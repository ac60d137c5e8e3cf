import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from hemicycle.cli import app, invocation, terminal
from hemicycle.cli.options import named_numbers
from hemicycle.cli.preparation import PreparationOptions, split_covariates
from hemicycle.progress import Step

COMMANDS = [*app._COMMANDS, *(f"simulate {name}" for name in app._SIMULATORS)]


def test_no_help_loads_a_numerical_library():
    code = (
        "import sys; from hemicycle.cli.app import main\n"
        f"for command in {['', 'simulate', *COMMANDS]}:\n"
        "    assert main([*command.split(), '--help']) == 0\n"
        "    heavy = {'numpy', 'pandas', 'numba', 'matplotlib', 'scipy'} & set(sys.modules)\n"
        "    assert not heavy, (command, heavy)"
    )
    child = subprocess.run([sys.executable, "-c", code], capture_output=True, check=False)
    assert child.returncode == 0, child.stderr.decode()


def test_the_installed_program_saves_and_reads_in_a_process_of_its_own(tmp_path):
    program = Path(sysconfig.get_path("scripts"), "hemicycle")
    for line in (
        "simulate clsna --nodes 16 --periods 3 --seed 1 --out simulated",
        "polarization simulated/network.nc --seed 1 --chains 1 --warmup 20 --draws 20 --out fit",
    ):
        child = subprocess.run(
            [program, *line.split()], capture_output=True, check=False, cwd=tmp_path
        )
        assert child.returncode == 0, child.stderr.decode()
        assert b"Warning" not in child.stderr
    assert (tmp_path / "fit" / "report.html").exists()


@pytest.mark.parametrize("command", COMMANDS)
def test_each_help_has_an_example(run, command):
    usage, _, rest = run(f"{command} --help").out.partition("\n")
    assert usage.startswith(f"Usage: hemicycle {command}")
    assert f"hemicycle {command} " in rest


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("polarisation", 2, "did you mean 'polarization'"),
        ("demo --figures gif", 2, "pdf"),
        ("demo --seed many", 2, "--seed"),
        ("demo --seed -1", 1, "seed must be"),
        ("demo --chains 0", 1, "chains must be"),
        ("report '[bold]missing.nc'", 1, "[bold]missing.nc"),
        ("simulate clsna --set sigma", 1, "NAME=NUMBER"),
        ("simulate clsna --set sigam=1", 1, "did you mean 'sigma'"),
        ("simulate clsna --change 99:alpha=1", 1, "from 2 to 10"),
        ("simulate clsna --groups A=0", 1, "above zero"),
        ("simulate clsna --draws 50", 1, "--study"),
        ("simulate clsna --study 1", 1, "at least two"),
        ("simulate clsna --study 4 --change 3:alpha=2", 1, "--change"),
        ("simulate paths --study 4 --gathering 0.5", 1, "--gathering"),
        ("simulate paths --tau -1", 1, "below zero"),
        ("paths a.csv --event tomorrow=Vote", 1, "DATE=LABEL"),
        ("paths a.csv --compare dimension=1,2", 1, "did you mean 'dimensions'"),
        ("paths a.csv --compare dimensions=1,two", 1, "'two'"),
        ("paths a.csv --compare dimensions=2,2", 1, "two values"),
        ("paths a.csv --holdout 0.1", 1, "--compare"),
        ("paths a.csv --compare shape=constant,linear --holdout 10", 1, "between 0 and 1"),
        ("polarization a.csv --thresholds 0,1 --threshold 2", 1, "in place of"),
        ("polarization a.csv --thresholds 0,1 --scan-breaks 1", 1, "only one"),
        ("polarization a.csv --scan-breaks 1 --breaks auto", 1, "Drop --breaks"),
        ("compare a.nc a.nc", 1, "different results"),
    ],
)
def test_a_mistake_gets_one_line_and_writes_nothing(run, tmp_path, line, status, message):
    outcome = run(line)
    assert outcome.status == status
    assert message in outcome.err
    assert len(outcome.err.splitlines()) == 1
    assert not list(tmp_path.iterdir())


def test_the_reproducing_command_has_the_seed_and_no_trace_of_the_machine(tmp_path):
    typed = ["polarization", f"{tmp_path}/my ties.csv", f"--nodes={tmp_path}/n.csv", "--overwrite"]
    typed += ["--scheduler", "tcp://127.0.0.1:8786"]
    invocation.WORDS.set([*typed, "--out", "here", "--seed=3", "--where", "url=a/b"])
    expected = "hemicycle polarization 'my ties.csv' --nodes=n.csv --where url=a/b --seed 3"
    assert invocation.reproducing_command(3) == expected


def test_a_name_may_hold_a_comma():
    assert named_numbers("--set", "a=1,g[A, B]=-2") == {"a": 1, "g[A, B]": -2}


def test_labels_cannot_instruct_the_terminal(capsys):
    terminal.say("[/red] :smile: \x1b[2J")
    assert capsys.readouterr().out == "[/red] :smile:  [2J\n"


def test_a_log_names_each_stage_once(capsys):
    with terminal.progress_display() as progress:
        for step in [Step("Compiling"), Step("Sampling", 1, 9), Step("Sampling", 5, 12)]:
            progress(step)
    assert capsys.readouterr().err.splitlines() == ["Compiling", "Sampling"]


@pytest.mark.parametrize(
    ("source", "read"), [("ties.csv", ("state", "trade=t.csv")), ("saved.nc", ("trade=t.csv",))]
)
def test_one_option_names_the_models_terms_and_the_columns_to_read(source, read):
    given = PreparationOptions(covariates=("same:state,same:group", "trade=t.csv"))
    terms, preparation = split_covariates([source], given)
    assert terms == ["same:state", "same:group", "trade"]
    assert preparation.covariates == read


def test_a_file_given_in_the_wrong_way_is_told_the_right_one(run):
    Path("roster.csv").write_text("MP,Party,Joined,Left\nAda,A,2019-01-01,2020-01-01\n")
    assert "--from memberships" in run("paths roster.csv").err
    assert "--votes FILE" in run("spectrum roster.csv").err
