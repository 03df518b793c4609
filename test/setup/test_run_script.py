"""The quick promises of `./run`. Those that need a fresh clone are checked by scripts/check-installs."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
after_set_up = pytest.mark.skipif(ROOT / ".run" not in Path(sys.prefix).parents, reason="not started by ./run")


@pytest.mark.parametrize("arguments", [[], ["exec"], ["dance"]])
def test_a_wrong_command_gets_the_usage(arguments):
    done = subprocess.run([ROOT / "run", *arguments], capture_output=True, text=True)
    assert (done.returncode, done.stderr[:6]) == (2, "usage:")


def test_arm_without_ros_is_told_what_works(tmp_path):
    shutil.copy(ROOT / "run", tmp_path)
    shutil.copytree(ROOT / "requirements", tmp_path / "requirements")
    (tmp_path / "uname").write_text("#!/bin/sh\necho aarch64\n")
    (tmp_path / "uname").chmod(0o755)
    environment = {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    done = subprocess.run([tmp_path / "run", "demo"], env=environment, capture_output=True, text=True)
    assert done.returncode == 1
    assert "no wheels for aarch64" in done.stderr
    assert "pip install ." in done.stderr


@after_set_up
@pytest.mark.parametrize("folder", [ROOT, ROOT.anchor], ids=["checkout", "elsewhere"])
def test_exec_becomes_the_command_in_the_callers_folder_with_the_messages(folder):
    code = "import os, sys, cbr_tracker_ros.msg, cbr_tracker_ros.core; print(os.getpid(), os.getcwd(), sys.argv[1:])"
    command = [ROOT / "run", "exec", "python", "-c", code, "a b", "*"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as job:
        assert job.stdout.read() == f"{job.pid} {folder} ['a b', '*']\n"
