import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from cbr_tracker_ros.cli.main import main
from cbr_tracker_ros.core import models
from cbr_tracker_ros.core.models import REID_LAYERS, REID_WEIGHTS, YUNET


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """A local stand-in for the publishers, which serves as YuNet whatever is written to `hub.weights`."""
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "hub"))
    server.weights = tmp_path / "hub/opencv/face_detection_yunet/resolve/main" / YUNET.name
    server.weights.parent.mkdir(parents=True)
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
    zoo = [file._replace(folder=f"http://127.0.0.1:{server.server_port}") for file in (REID_LAYERS, REID_WEIGHTS)]
    monkeypatch.setattr(models, "MODEL_FILES", (YUNET, *zoo))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.delenv("CBR_TRACKER_MODELS", raising=False)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    with server:
        yield server
        server.shutdown()


def test_replaces_a_damaged_copy_and_then_needs_no_publisher(shared_models, hub, tmp_path):
    published = {file.name: (shared_models / file.name).read_bytes() for file in models.MODEL_FILES}
    for name, data in published.items():
        (hub.weights if name == YUNET.name else tmp_path / "hub" / name).write_bytes(data)
    YUNET.path.parent.mkdir(parents=True)
    YUNET.path.write_bytes(published[YUNET.name][:1000])
    assert main(["models", "fetch"]) == 0
    assert {path.name: path.read_bytes() for path in YUNET.path.parent.iterdir()} == published
    hub.weights.unlink()
    assert main(["models", "fetch"]) == 0


def test_one_publisher_that_fails_does_not_keep_the_other_files_away(shared_models, hub, tmp_path, capsys):
    for file in (REID_LAYERS, REID_WEIGHTS):
        (tmp_path / "hub" / file.name).symlink_to(shared_models / file.name)
    assert main(["models", "fetch"]) == 1
    assert YUNET.name in capsys.readouterr().err
    assert REID_LAYERS.path.exists() and REID_WEIGHTS.path.exists()


def test_keeps_nothing_that_has_the_wrong_hash(hub, tmp_path, capsys):
    hub.weights.write_bytes(b"<html>Sign in to this network</html>")
    assert main(["models", "fetch"]) == 1
    assert "hash" in capsys.readouterr().err
    assert not (tmp_path / "cache").exists()


def test_says_so_when_the_hub_cannot_be_reached(hub, capsys):
    hub.shutdown()
    hub.server_close()
    assert main(["models", "fetch"]) == 1
    assert "cannot download" in capsys.readouterr().err
