import json
from pathlib import Path

import pytest

from hemicycle.errors import StorageError
from hemicycle.workflows.folder import atomic_folder, check_folder, unused_path


def write(path, names, text="new", overwrite=False, then=None):
    with atomic_folder(path, {"seed": 1}, overwrite=overwrite) as draft:
        for name in names:
            (draft / name).write_text(text)
        if then:
            raise then


def contents(folder):
    return {file.name: file.read_text() for file in folder.iterdir() if file.name != "run.json"}


def test_the_record_lists_the_files(tmp_path):
    write(tmp_path / "a" / "out", ["b.csv", "a.csv"])
    record = json.loads((tmp_path / "a" / "out" / "run.json").read_text())
    assert record == {"seed": 1, "files": ["a.csv", "b.csv"]}


def test_an_interruption_leaves_nothing(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        write(tmp_path / "out", ["a.csv"], then=KeyboardInterrupt)
    assert not list(tmp_path.iterdir())


def test_a_full_disk_leaves_earlier_results_as_they_were(tmp_path):
    write(tmp_path, ["a.csv"], "old")
    with pytest.raises(StorageError, match="No space left"):
        write(tmp_path, ["a.csv"], overwrite=True, then=OSError(28, "No space left"))
    assert contents(tmp_path) == {"a.csv": "old"}


def test_earlier_results_are_kept_unless_asked(tmp_path):
    write(tmp_path, ["a.csv"], "old")
    with pytest.raises(StorageError, match="--overwrite"):
        write(tmp_path, ["a.csv"])
    assert contents(tmp_path) == {"a.csv": "old"}


def test_overwriting_removes_stale_outputs_and_none_of_the_users_files(tmp_path):
    write(tmp_path, ["a.csv", "stale.csv"], "old")
    for name in ("notes.txt", "b.csv"):
        (tmp_path / name).write_text("mine")
    write(tmp_path, ["a.csv", "b.csv"], overwrite=True)
    expected = {"a.csv": "new", "b.csv": "new", "b-kept.csv": "mine", "notes.txt": "mine"}
    assert contents(tmp_path) == expected


def test_overwriting_reaches_into_subfolders_and_keeps_the_users_files_there(tmp_path):
    for text, names in (("old", ["a.csv", "stale.csv"]), ("new", ["a.csv"])):
        with atomic_folder(tmp_path / "out", {}, overwrite=True) as draft:
            write(draft / "part", names, text)
        (tmp_path / "out" / "part" / f"notes-{text}.txt").write_text("mine")
    expected = {"a.csv": "new", "notes-old.txt": "mine", "notes-new.txt": "mine"}
    assert contents(tmp_path / "out" / "part") == expected
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["part", "run.json"]


@pytest.mark.parametrize("mine", [{}, {"b.csv": "mine"}], ids=["only results", "with my file"])
def test_a_replacement_stopped_at_any_step_is_undone_and_never_mixes_runs(
    tmp_path, monkeypatch, mine
):
    out, rename, seen = tmp_path / "out", Path.rename, []
    write(out, ["a.csv", "stale.csv"], "old")
    for name, text in mine.items():
        (out / name).write_text(text)
    before = contents(out)

    def watched(source, target):
        rename(source, target)
        # What a kill at this moment would leave.
        seen.append({file.read_text() for file in out.glob("*.csv")} - {"mine"})
        if len(seen) == stop:
            raise KeyboardInterrupt

    monkeypatch.setattr(Path, "rename", watched)
    for stop in range(1, 8 if mine else 4):  # noqa: B007 (`watched` reads it)
        seen.clear()
        with pytest.raises(KeyboardInterrupt):
            write(out, ["a.csv", "b.csv"], overwrite=True)
        assert (contents(out), list(tmp_path.iterdir())) == (before, [out])
        assert all(len(runs) <= 1 for runs in seen)
    stop = 0
    write(out, ["a.csv", "b.csv"], overwrite=True)
    assert contents(out) == {"a.csv": "new", "b.csv": "new"} | (
        {"b-kept.csv": "mine"} if mine else {}
    )
    assert list(tmp_path.iterdir()) == [out]


def test_the_working_folder_and_a_link_stay_what_they_are(tmp_path, monkeypatch):
    write(tmp_path / "out", ["a.csv"], "old")
    (tmp_path / "link").symlink_to(tmp_path / "out")
    write(tmp_path / "link", ["b.csv"], overwrite=True)
    assert contents(tmp_path / "out") == contents(tmp_path / "link") == {"b.csv": "new"}
    monkeypatch.chdir(tmp_path / "out")
    write(Path(), ["c.csv"], overwrite=True)
    assert contents(Path()) == {"c.csv": "new"}


def test_the_draft_of_a_killed_run_does_not_take_the_folder(tmp_path):
    (tmp_path / ".partial-0123").mkdir()
    write(tmp_path, ["a.csv"])
    assert (tmp_path / "a.csv").read_text() == "new"


def test_an_edited_record_cannot_reach_outside_its_folder(tmp_path):
    (tmp_path / "data.csv").write_text("mine")
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "run.json").write_text('{"files": ["../data.csv"]}')
    write(tmp_path / "out", ["a.csv"], overwrite=True)
    assert (tmp_path / "data.csv").read_text() == "mine"


def test_a_file_is_no_folder(tmp_path):
    (tmp_path / "out").touch()
    with pytest.raises(StorageError, match="not a folder"):
        check_folder(tmp_path / "out", overwrite=True)


def test_default_names_count_up(tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out-2").mkdir()
    assert unused_path(tmp_path / "out") == tmp_path / "out-3"
