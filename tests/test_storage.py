import errno
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr

import hemicycle as hc
from hemicycle import __version__, storage
from hemicycle.errors import StorageError
from hemicycle.io.export import export_network

STORED = Path(__file__).parent / "stored"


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


def test_a_variable_with_the_name_of_a_group_is_loaded(tmp_path):
    inner = xr.Dataset({"ties": ("tie", [1.0, 2.0])})
    root = xr.Dataset(attrs={"kind": "test"})
    storage.write(xr.DataTree.from_dict({"/": root, "ties": inner}), tmp_path / "x.nc")
    variable = storage.read(tmp_path / "x.nc")["ties"].variables["ties"]
    assert variable._in_memory
    assert variable.values.tolist() == [1, 2]


@pytest.mark.parametrize("kind", ["clsna", "latent_path", "hmtm"])
def test_a_saved_fit_has_arviz_s_schema(kind, tmp_path):
    hc.load(STORED / f"{kind}_format_1.nc").save(tmp_path / "fit.nc")
    with xr.open_datatree(tmp_path / "fit.nc") as tree:
        assert {array.dims[:2] for array in tree["posterior"].values()} == {("chain", "draw")}
        assert {"chain", "draw"} <= set(tree["posterior"].coords)


@pytest.mark.parametrize("name", ["x.nc", "x.csv", "x.graphml", "x.gexf"])
def test_a_write_that_the_system_cuts_short_damages_no_export(tmp_path, name):
    resource = pytest.importorskip("resource")
    ids = [str(number) for number in range(3000)]
    small, large = (
        hc.read_edges(pd.DataFrame({"source": ["a"], "target": "b"}), nodes=nodes)
        for nodes in (None, pd.DataFrame({"node": ["a", "b", *ids]}))
    )
    export_network(small, tmp_path / name)
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, limits[1]))
    try:
        with pytest.raises(StorageError, match="Cannot write"):
            export_network(large, tmp_path / name, overwrite=True)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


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
