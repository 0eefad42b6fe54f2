"""Plays the study in results/baseline from its configs, and draws its charts.

    pip install pandas matplotlib && python scripts/baseline.py [STUDY ...]

With names, only those studies are played again.
"""

import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from baseline_charts import draw_all
from program import ROOT, kinarow

FOLDER = ROOT / "results/baseline"
POSITIONS = "5k"


def play(config: Path) -> None:
    """Keeps only the tables that are the same bytes every time."""
    if config.stem == "blunders":
        command, tables = ["grade", "--positions", POSITIONS], ["grades"]
    else:
        command = ["tournament", "--no-games", "--no-report"]
        tables = ["boards"] if config.stem.startswith("first-") else ["winrates", "ratings", "boards"]
    with tempfile.TemporaryDirectory() as out:
        subprocess.run([kinarow(), *command, "--config", config, "--out", out, "--quiet"], check=True)
        (FOLDER / config.stem).mkdir(exist_ok=True)
        for table in tables:
            shutil.copyfile(Path(out) / f"{table}.csv", FOLDER / config.stem / f"{table}.csv")


def main(names: list[str]) -> None:
    configs = {config.stem: config for config in sorted(FOLDER.glob("configs/*.toml"))}
    if not set(names) <= set(configs):
        sys.exit(f"{__doc__}\nThe studies are {', '.join(configs)}.")
    kinarow()
    for name in names or configs:
        began = time.monotonic()
        play(configs[name])
        print(f"{name}: {time.monotonic() - began:.0f} s", flush=True)
    draw_all(FOLDER)
    print(f"Wrote {FOLDER}")


if __name__ == "__main__":
    main(sys.argv[1:])
