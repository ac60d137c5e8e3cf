"""Set Hemicycle up in a virtual environment, and then run the demo or the tests.

    python bootstrap.py demo [options of `hemicycle demo`]
    python bootstrap.py test [options of pytest]

The environment is `.venv` beside this file, or the folder that HEMICYCLE_VENV names. It uses the
Python that `.python-version` names, if that is on the PATH.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
JOBS = {"demo": ("", ["hemicycle", "demo"]), "test": ("[test]", ["pytest"])}


def main(arguments: list[str]) -> int:
    if not arguments or arguments[0] not in JOBS:
        sys.exit(__doc__)
    extras, (program, *options) = JOBS[arguments[0]]
    home = Path(os.environ.get("HEMICYCLE_VENV", ROOT / ".venv")).resolve()
    programs = home / ("Scripts" if os.name == "nt" else "bin")
    print(f"Installing Hemicycle into {home}", flush=True)
    version = (ROOT / ".python-version").read_text("utf-8").strip()
    python = shutil.which(f"python{version}") or sys.executable
    install = ["-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--editable"]
    for step in ([python, "-m", "venv", home], [programs / "python", *install, f".{extras}"]):
        if subprocess.call(step, cwd=ROOT):
            sys.exit(f"The set-up failed. Hemicycle needs Python {version}, and this was {python}.")
    return subprocess.call([programs / program, *options, *arguments[1:]])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
