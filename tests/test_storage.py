import errno

import numpy as np
import pytest
import xarray as xr

from hemicycle import __version__, storage
from hemicycle.errors import StorageError


@pytest.fixture
def saved(tmp_path):
    draws = xr.Dataset({"z": (("chain", "draw"), np.arange(4000, dtype="f4").reshape(2, -1))})
    tree = xr.DataTree.from_dict({"/": xr.Dataset(attrs={"kind": "test"}), "posterior": draws})
    storage.write(tree, tmp_path / "result.nc")
    return tree, tmp_path / "result.nc"


def test_a_tree_comes_back_stamped_and_opens_in_xarray(saved):
    tree, path = saved
    with xr.open_datatree(path) as plain:
        assert plain["posterior"].equals(tree["posterior"])
    loaded = storage.read(path)
    path.unlink()
    assert loaded["posterior"].equals(tree["posterior"])
    assert loaded.attrs == {"kind": "test", "format_version": 1, "hemicycle_version": __version__}


def test_nothing_is_overwritten_unless_asked(saved):
    tree, path = saved
    tree.attrs["kind"] = "other"
    with pytest.raises(StorageError, match="already exists"):
        storage.write(tree, path)
    storage.write(tree, path, overwrite=True)
    assert storage.read(path).attrs["kind"] == "other"


def test_a_full_disk_leaves_the_old_file_and_no_draft(saved):
    _, path = saved
    before = path.read_bytes()

    def fill_the_disk():
        with storage.atomic_file(path, overwrite=True) as draft:
            draft.write_text("half")
            raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(StorageError, match="No space"):
        fill_the_disk()
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda b: b[: len(b) // 2], "cut short"),
        (lambda b: b[:9000] + bytes([b[9000] ^ 1]) + b[9001:], "has changed"),
        (lambda b: b"time,source,target", "not a network or result"),
    ],
)
def test_damage_is_named(saved, damage, message):
    _, path = saved
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(StorageError, match=message):
        storage.read(path)


@pytest.mark.parametrize(
    ("attrs", "message"), [({}, "not saved by"), ({"kind": "x", "format_version": 99}, "newer")]
)
def test_missing_foreign_and_newer_files_are_named(tmp_path, attrs, message):
    with pytest.raises(StorageError, match="Cannot open"):
        storage.read(tmp_path / "x.nc")
    xr.Dataset(attrs=attrs).to_netcdf(tmp_path / "x.nc", engine="h5netcdf")
    with pytest.raises(StorageError, match=message):
        storage.read(tmp_path / "x.nc")
