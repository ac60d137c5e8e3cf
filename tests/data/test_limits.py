import zipfile

import pandas as pd
import pytest

import hemicycle as hc
from hemicycle.data import limits
from hemicycle.errors import LimitError

ROWS = pd.DataFrame({"time": [1, 2, 3], "node": list("abc"), "item": "x", "vote": "yea"})


@pytest.mark.parametrize(
    ("limit", "read", "message"),
    [
        ("MAX_NODES", hc.read_events, "3 nodes"),
        ("MAX_PERIODS", hc.read_events, "3 periods"),
        ("MAX_NODE_PERIODS", hc.read_events, "3 node-periods"),
        ("MAX_PAIRS", lambda rows: hc.read_events(rows, period="all").project(), "9 pairs.*GB"),
        ("MAX_PAIRS", hc.read_votes, "3 pairs of a member and a vote"),
    ],
)
def test_a_refusal_gives_the_size(monkeypatch, limit, read, message):
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(LimitError, match=message):
        read(ROWS)


@pytest.mark.parametrize("read", [hc.read_events, hc.read_votes, hc.read_memberships])
def test_a_mistyped_year_makes_no_periods(read):
    days = ["2017-02-07", "2017-02-08", "4017-02-07"]
    with pytest.raises(LimitError, match=r"730,486 periods.*4017-02-07.*mistyped year"):
        read(ROWS.assign(time=days, start=days, end=days, group="D"), period="day")


def test_an_archive_is_refused_by_its_unpacked_size(tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "x.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("x.csv", "a,b\n" * 5000)
    monkeypatch.setattr(limits, "MAX_BYTES", 1000)
    with pytest.raises(LimitError, match="20,000 bytes"):
        hc.read_edges(tmp_path / "x.zip")
