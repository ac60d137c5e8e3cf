import json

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
