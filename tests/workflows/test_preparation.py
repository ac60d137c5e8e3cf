import subprocess
import sys

import pytest

from hemicycle.errors import InputError
from hemicycle.workflows.preparation import Preparation, prepare


@pytest.fixture
def events(tmp_path):
    rows = "1,a,x,D 1,b,x,I 1,c,y,R 2,a,x,D 2,b,x,I 2,a,y,D 2,b,y,I 2,d,y,R 3,a,z,D"
    (tmp_path / "events.csv").write_text("time,who,tag,party\n" + rows.replace(" ", "\n"))
    return tmp_path / "events.csv"


def test_options_act_in_the_fixed_order(events):
    options = Preparation(
        threshold="1",
        project=True,
        min_periods="all",
        presence="active",
        between="..2011",
        period_labels="2010..2012",
        merge_groups=("I=D",),
        columns=("node=who,item=tag",),
        source="events",
    )
    network = prepare([events], options)
    assert network.edge_table().to_numpy().tolist() == [["2011", "a", "b", 1]]
    assert (network.nodes, network.groups) == (("a", "b"), ("D",))
    assert network.provenance["inputs"][0]["name"] == "events.csv"


def test_a_saved_network_takes_only_the_options_that_can_apply(events, tmp_path):
    path = tmp_path / "network.nc"
    prepare([events], Preparation(source="events", columns=("node=who", "item=tag"))).save(path)
    assert prepare([path], Preparation(merge_groups=("I=D",), project=True)).groups == ("D", "R")
    with pytest.raises(InputError, match="--period does not apply"):
        prepare([path], Preparation(period="year"))
    with pytest.raises(InputError, match="--directed does not apply to events"):
        prepare([events], Preparation(source="events", directed=True))


def test_importing_loads_no_heavy_library():
    code = "import sys, hemicycle.workflows.examples; print({'numpy', 'pandas'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
