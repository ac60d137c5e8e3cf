import subprocess
import sys
from math import isnan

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


@pytest.fixture
def with_distances(tmp_path):
    def prepared(text, **options):
        (tmp_path / "ties.csv").write_text("time,source,target\n2010-05-01,a,b\n2011-05-01,b,c\n")
        (tmp_path / "km.csv").write_text(text.replace(" ", "\n"))
        options |= {"covariates": f"km={tmp_path / 'km.csv'}", "period": "year"}
        return prepare(tmp_path / "ties.csv", Preparation(**options))

    return prepared


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("source,target,weight b,a,5", [5, 5]),
        ("source,target,km,weight b,a,5,9", [5, 5]),
        ("source,target,note b,a,neighbours", [1, 1]),
        ("time,source,target,km 2010,a,b,5 2011,a,b,6", [5, 6]),
        ("time,source,target,km 2010-01-02,a,b,5 2011-01-02,a,b,6", [5, 6]),
    ],
)
def test_a_file_gives_a_covariate_of_pairs(with_distances, text, values):
    network = with_distances(text)
    assert [layer[0, 1] for layer in network.dyad_covariates["km"]] == values
    assert isnan(network.dyad_covariates["km"][0][0, 2])
    assert network.provenance["inputs"][-1]["name"] == "km.csv"


def test_a_covariates_file_keeps_its_direction_and_takes_the_aliases(with_distances, tmp_path):
    (tmp_path / "aliases.csv").write_text("kind,from,to\nnode,old,a\n")
    network = with_distances(
        "source,target,km b,old,5", directed=True, aliases=tmp_path / "aliases.csv"
    )
    assert network.dyad_covariates["km"][0][:2, :2].toarray().tolist() == [[0, 0], [5, 0]]


def test_values_under_another_name_are_never_read_as_ones(with_distances):
    with pytest.raises(InputError, match="--covariates miles=FILE"):
        with_distances("time,source,target,miles 2010,a,b,5 2011,a,b,6")


def test_direction_is_dropped_last(tmp_path):
    (tmp_path / "x.csv").write_text("source,target,weight\na,b,3\nb,a,2\nb,c,1\nc,b,1\n")
    network = prepare(tmp_path / "x.csv", Preparation(directed=True, threshold=1, symmetrize="sum"))
    assert network.edge_table().to_numpy().tolist() == [["all", "a", "b", 2]]


@pytest.mark.parametrize(
    ("text", "bounds"), [("1 .. 3", ("1", "3")), ("..3", (None, "3")), ("2", ("2", "2"))]
)
def test_between_names_two_ends(text, bounds):
    assert Preparation(between=text).bounds() == bounds


def test_importing_loads_no_heavy_library():
    code = "import sys, hemicycle.workflows.examples; print({'numpy', 'pandas'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
