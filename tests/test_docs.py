"""The commands and code in the README and the manual run, page by page, with short chains."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import hemicycle as hc
from hemicycle.cli.app import main
from hemicycle.inference.sampling import Plan

ROOT = Path(__file__).parent.parent
BLOCK = re.compile(r"^```(python|sh)\n(.*?)^```", re.DOTALL | re.MULTILINE)
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
REAL = re.compile(r"congress-hashtags|S111_|17th_Party|memberships_|cosponsorships")


def write_sample_files():
    network = hc.simulate_clsna(nodes=20, periods=4, seed=1).network
    network.edge_table().to_csv("ties.csv", index=False)
    network.node_table()[["node", "group"]].drop_duplicates().to_csv("members.csv", index=False)
    rng, days = np.random.default_rng(0), pd.date_range("2018", "2021", periods=600).date
    tweets = {
        "time": days,
        "node": rng.choice(network.nodes, 600),
        "item": rng.integers(30, size=600),
    }
    pd.DataFrame(tweets).to_csv("tweets.csv", index=False)
    given, family = ["Ada", "Bruno", "Cleo", "Hugo"], ["Amberwick", "Bellquill"]
    names = [f"{first} {first[:2]}{last.lower()}" for first in given for last in family]
    hc.simulate_articles(names, seed=1).to_csv("news.csv", index=False)


def write_spreadsheets():
    """The same records as a user would keep them, and a roster and votes."""
    members = pd.read_csv("members.csv").set_axis(["Name", "Party"], axis=1)
    rng, side = np.random.default_rng(0), np.where(members["Party"] == "A", -1, 1)
    votes = members.merge(pd.DataFrame({"Bill": range(30)}), how="cross")
    is_yea = np.outer(side, rng.normal(size=30)).ravel() + rng.normal(0, 0.5, len(votes)) > 0
    roster = members.rename(columns={"Name": "MP"})
    sheets = {
        "bills": pd.read_csv("ties.csv")
        .iloc[:, :3]
        .set_axis(["Year", "Sponsor", "Cosponsor"], axis=1),
        "members": members,
        "roster": roster.assign(From=pd.Timestamp("2019-01-01"), To=pd.Timestamp("2020-12-31")),
        "news": pd.read_csv("news.csv").rename(columns={"date": "Published", "text": "Article"}),
        "votes": votes.assign(Vote=np.where(is_yea, "Yes", "No")),
    }
    for name, table in sheets.items():
        table.to_excel(f"{name}.xlsx", index=False)


@pytest.fixture
def short_chains(monkeypatch):
    check = Plan.__post_init__

    def shorten(plan):
        check(plan)
        for name, value in {"chains": 2, "warmup": 20, "max_draws": 12}.items():
            object.__setattr__(plan, name, value)

    monkeypatch.setattr(Plan, "__post_init__", shorten)


@pytest.mark.usefixtures("short_chains")
@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))], ids=lambda p: p.name
)
def test_page_runs(page, tmp_path, monkeypatch, request):
    blocks, names = BLOCK.findall(page.read_text("utf-8")), {}
    monkeypatch.chdir(tmp_path)
    write_sample_files()
    if any(".xlsx" in code for _, code in blocks):
        write_spreadsheets()
    Path("docs").symlink_to(ROOT / "docs")
    if any(REAL.search(code) for _, code in blocks):
        for file in request.getfixturevalue("real_data").resolve().glob("*/*"):
            Path(file.name).symlink_to(file)
    for language, code in blocks:
        if language == "python":
            exec(code, names)
            continue
        for line in code.replace("\\\n", " ").splitlines():
            program, *words = shlex.split(line, comments=True)
            if program == "hemicycle":
                assert main(words) == 0, line
            else:
                assert (program, words[0]) == ("python", "bootstrap.py"), line  # CI itself runs so


def test_the_manual_builds_with_no_broken_link(tmp_path):
    build = [sys.executable, "-m", "mkdocs", "build", "--strict", "--quiet", "--site-dir", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True)
    assert "probability_of_movement" in (tmp_path / "api" / "index.html").read_text("utf-8")
