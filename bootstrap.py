"""Set Hemicycle up in a virtual environment, and then run the demo or the tests.

    python bootstrap.py demo [options of `hemicycle demo`]
    python bootstrap.py test [options of pytest]

The environment is `.venv` beside this file, or the folder that HEMICYCLE_VENV names.
"""

import os
import subprocess
import sys
import venv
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
    venv.create(home, with_pip=True, symlinks=os.name != "nt")
    install = ["-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--editable"]
    status = subprocess.call([programs / "python", *install, f".{extras}"], cwd=ROOT)
    return status or subprocess.call([programs / program, *options, *arguments[1:]])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
