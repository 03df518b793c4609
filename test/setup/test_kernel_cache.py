import os
import subprocess
import sys

import pytest

KERNEL = """
from cbr_tracker_ros.core.jit import kernel

__name__ = "cbr_tracker_ros.trial"
import sys; sys.modules[__name__] = sys.modules["__main__"]
print(kernel(lambda x: x + 1)(41))
"""
WARM_UP = """
import sys
from cbr_tracker_ros.cli.pipeline import CrowdSettings, Pipeline

Pipeline(CrowdSettings(), None, None)
print("scipy.linalg" in sys.modules)
"""


@pytest.fixture
def start(tmp_path):
    """Runs a kernel where files stand in the way of `__pycache__` and the home folder, which stops root too."""
    (tmp_path / "trial.py").write_text(KERNEL)
    (tmp_path / "__pycache__").touch()
    (tmp_path / "home").touch()
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("NUMBA_", "XDG_"))}
    environment |= {"HOME": str(tmp_path / "home"), "TMPDIR": str(tmp_path)}

    def run():
        done = subprocess.run([sys.executable, tmp_path / "trial.py"], env=environment, capture_output=True, text=True)
        assert done.stdout == "42\n", done.stderr
        return done.stderr

    return run


def test_a_read_only_install_with_no_home_compiles_once_and_says_so(start):
    assert "Compiling" in start()
    assert start() == ""


def test_a_cache_folder_that_others_can_write_to_is_not_used(start, tmp_path):
    folder = tmp_path / f"cbr_tracker_ros-{os.getuid()}"
    folder.mkdir()
    folder.chmod(0o777)
    start()
    assert not any(folder.iterdir())


def test_cached_kernels_do_not_load_scipy():
    """Some of numba's array functions do, at a cost of 25 MB and a fifth of the start."""
    for _ in range(2):
        done = subprocess.run([sys.executable, "-c", WARM_UP], capture_output=True, text=True, check=True)
    assert done.stdout == "False\n"


@pytest.mark.parametrize("before", ["pass", "import coverage"])
def test_kernels_load_beside_a_coverage_that_numba_cannot_use(tmp_path, before):
    """Like Ubuntu 24.04's, this one has no `types.Tracer`."""
    (tmp_path / "coverage.py").write_text("import types\nversion = 'old'\n")
    code = f"{before}; import cbr_tracker_ros.core.jit, coverage; print(coverage.version)"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True) == "old\n"
