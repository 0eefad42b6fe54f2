"""Finds the kinarow program for the other scripts."""

import os
import subprocess
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


@cache
def kinarow() -> str:
    """`KINAROW_BINARY`, or else a release build of this checkout."""
    if given := os.environ.get("KINAROW_BINARY"):
        return os.path.abspath(given)
    subprocess.run(["cargo", "build", "--release", "--target-dir", "target"], cwd=ROOT, check=True)
    return str(ROOT / "target/release/kinarow")
