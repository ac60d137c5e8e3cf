import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def real_data():
    """The folder of published data sets, which are not part of this project."""
    folder = os.environ.get("HEMICYCLE_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("HEMICYCLE_DATA does not name the folder of real data")
    return Path(folder)
