import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from cbr_tracker_ros.cli.main import main
from cbr_tracker_ros.core.detection.models import YUNET_FILE


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """A local stand-in for the hub, which serves whatever is written to `hub.weights`."""
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "hub"))
    server.weights = tmp_path / "hub/opencv/face_detection_yunet/resolve/main" / YUNET_FILE
    server.weights.parent.mkdir(parents=True)
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.delenv("CBR_TRACKER_MODELS", raising=False)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    with server:
        yield server
        server.shutdown()


def test_replaces_a_damaged_copy_and_then_needs_no_hub(shared_models, hub, tmp_path):
    weights = (shared_models / YUNET_FILE).read_bytes()
    hub.weights.write_bytes(weights)
    kept = tmp_path / "cache/cbr_tracker_ros/models" / YUNET_FILE
    kept.parent.mkdir(parents=True)
    kept.write_bytes(weights[:1000])
    assert main(["models", "fetch"]) == 0
    assert [path.read_bytes() for path in kept.parent.iterdir()] == [weights]
    hub.weights.unlink()
    assert main(["models", "fetch"]) == 0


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
