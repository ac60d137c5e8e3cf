import hashlib
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from threading import Thread

import pytest

from hemicycle.errors import InputError
from hemicycle.workflows.examples import EXAMPLES, Example, example
from hemicycle.workflows.preparation import Preparation, prepare


def test_the_papers_networks_are_rebuilt_exactly(real_data):
    network = example("congress-hashtags")
    thresholds = [round(cut, 2) for cut in network.provenance["steps"][-1]["thresholds"]]
    assert thresholds == [0.01, 0.10, 0.26, 0.88, 1.49, 3.24, 4.97, 12.46, 14.28, 14.95, 11.24]
    ties = [layer.nnz // 2 for layer in network.ties]
    assert ties == [70, 644, 1375, 3294, 4110, 5162, 6865, 7138, 6736, 7061, 7215]
    assert [(network.membership[0] == group).sum() for group in (0, 1)] == [131, 76]
    assert network.times.tolist() == list(range(2010, 2021))


def test_options_replace_those_of_the_recipe(real_data):
    options = Preparation(threshold="none", min_periods="1", merge_groups=("none",))
    network = prepare(["congress-hashtags"], options)
    assert (len(network.nodes), network.weighted, network.groups) == (738, True, tuple("DIR"))


@pytest.fixture
def served(tmp_path, monkeypatch):
    files = {"nodes.csv": b"node,group\na,D\nb,R\n", "ties.csv": b"source,target\na,b\n"}
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))
    Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    checksums = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    address = f"http://127.0.0.1:{server.server_port}/"
    tiny = Example("tiny", address, checksums, "nodes.csv", Preparation())
    monkeypatch.setitem(EXAMPLES, "tiny", tiny)
    monkeypatch.delenv("HEMICYCLE_DATA", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path / "cache")
    yield tmp_path
    server.shutdown()
    server.server_close()


def test_files_are_downloaded_once(served):
    first = example("tiny")
    (served / "ties.csv").unlink()
    assert first.groups == ("D", "R")
    assert example("tiny").fingerprint() == first.fingerprint()


def test_a_changed_or_missing_download_is_refused(served):
    (served / "ties.csv").write_text("source,target\nb,a\n")
    with pytest.raises(InputError, match="checksum"):
        example("tiny")
    (served / "ties.csv").unlink()
    with pytest.raises(InputError, match="Could not download"):
        example("tiny")
