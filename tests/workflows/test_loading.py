import pandas as pd
import pytest
import xarray as xr
from reporting.fits import awkward_network, short_fit

import hemicycle as hc
from hemicycle import storage


def test_each_file_opens_as_its_own_kind(tmp_path):
    fit = short_fit(breaks="auto")
    fit.save(tmp_path / "fit.nc")
    awkward_network().save(tmp_path / "network.nc")
    pd.testing.assert_frame_equal(hc.load(tmp_path / "fit.nc").summary(), fit.summary())
    assert hc.load(tmp_path / "network.nc").fingerprint() == awkward_network().fingerprint()


@pytest.mark.parametrize(("kind", "advice"), [("novel", "Upgrade"), ("checkpoint", "unfinished")])
def test_other_kinds_are_refused_with_advice(tmp_path, kind, advice):
    storage.write(xr.DataTree(xr.Dataset(attrs={"kind": kind})), tmp_path / "other.nc")
    with pytest.raises(hc.HemicycleError, match=advice):
        hc.load(tmp_path / "other.nc")
