"""Finds the kinarow program for the other scripts."""

import subprocess
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


@cache
def kinarow() -> str:
    """A release build of this checkout, or outside one the installed program."""
    if not (ROOT / "Cargo.toml").exists():
        return "kinarow"
    subprocess.run(["cargo", "build", "--release", "--target-dir", "target"], cwd=ROOT, check=True)
    return str(ROOT / "target/release/kinarow")
