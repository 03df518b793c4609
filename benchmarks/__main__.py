"""Runs each benchmark in a process of its own, on one thread, and goes on after one that fails."""

import argparse
import os
import subprocess
import sys
from itertools import takewhile

NAMES = ("people", "trackers", "nodes", "crowd", "casebase", "naming", "interfaces", "limits")
LONG_NAMES = ("ablation", "pose", "videos", "endurance", "soak", "transport")


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="./run bench",
        description=f"Runs {', '.join(NAMES)}, or those named. {', '.join(LONG_NAMES)} are long, and run only by"
        " name. Options after the names go to the benchmarks.",
    )
    words = sys.argv[1:]
    names = list(takewhile(lambda word: not word.startswith("-"), words))
    if not names:
        parser.parse_args(words)
    if unknown := set(names) - {*NAMES, *LONG_NAMES}:
        parser.error(f"unknown benchmark {min(unknown)!r}; choose from {', '.join(NAMES + LONG_NAMES)}")
    os.environ.update({f"{library}_NUM_THREADS": "1" for library in ("NUMBA", "OMP", "OPENBLAS")})
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # for the peers; the product sets it itself
    failed = []
    for name in names or NAMES:
        print(f"\n# {name}", flush=True)
        if subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *words[len(names) :]]).returncode:
            failed.append(name)
    if failed:
        sys.exit(f"failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
