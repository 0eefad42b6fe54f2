"""A run as a notebook shows it: the standings and the main charts of its first boards."""

import csv
import html
import io
import itertools
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from ._native import percent, plain_table

# What keeps a spreadsheet from taking a name for a formula.
GUARD = r"^'(?='*\s*[=+\-@])"
_MOST_BOARDS = 3


def to_html(folder: Path, complete: bool) -> str | None:
    stem = next((stem for stem in _ROWS if (folder / f"{stem}.csv").is_file()), None)
    if not stem:
        return None
    table = csv.DictReader(io.StringIO(plain_table(folder / f"{stem}.csv", ["agent", "note"]).decode()))
    by_board = itertools.groupby(table, lambda row: "{rows}x{cols}-k{k}-{rule}".format(**row))
    boards = [(board, list(rows)) for board, rows in by_board]
    parts = [] if complete else ["<p><b>The run is unfinished, so these results are partial.</b></p>"]
    for board, rows in boards[:_MOST_BOARDS]:
        parts.append(_html_table(board, [_ROWS[stem](row) for row in rows]))
        charts = (folder / "plots").glob("*.svg")
        kinds = ("marks" if stem == "review" else stem, "pairings")
        wanted = [
            chart for chart in charts if chart.stem in ("curve", *(f"{kind}-{board}" for kind in kinds))
        ]
        parts += [chart.read_text("utf-8") for chart in sorted(wanted, reverse=True)]
    more = f"{len(boards) - _MOST_BOARDS} more boards and the" if len(boards) > _MOST_BOARDS else "The"
    parts.append(f"<p>{more} tables are in <code>{html.escape(str(folder))}</code></p>")
    return f"<div>{''.join(parts)}</div>"


def _standing(row: dict[str, str]) -> dict[str, str]:
    low, elo, high = (f"{float(row[key]):+.0f}" if row[key] else "" for key in ("elo_low", "elo", "elo_high"))
    one_sided = f"at least {low}" if low else f"at most {high}" if high else ""
    return {
        **{key: row[key] for key in ("agent", "step") if key in row},
        "Elo": elo,
        "95% interval": f"{low} to {high}" if low and high else one_sided,
        "score": percent(float(row["score"])),
        "games": row["games"],
        "forfeits": str(sum(int(row.get(key) or 0) for key in ("forbidden", "illegal", "timeout", "crash"))),
    }


def _counts(columns: str, row: dict[str, str]) -> dict[str, str]:
    return {key.replace("_", " "): row[key] for key in columns.split()}


_ROWS: dict[str, Callable[[dict[str, str]], dict[str, str]]] = {
    "ratings": _standing,
    "grades": partial(_counts, "agent positions blunders missed_wins missed_blocks"),
    "exploits": partial(_counts, "agent games exploitability exploitability_low exploitability_high"),
    "review": partial(_counts, "agent games inaccuracies mistakes blunders losses lost_from_opening"),
}


def _html_table(board: str, rows: list[dict[str, str]]) -> str:
    def line(tag: str, cells: list[str]) -> str:
        return (
            "<tr>"
            + "".join(f"<{tag}>{html.escape(re.sub(GUARD, '', cell))}</{tag}>" for cell in cells)
            + "</tr>"
        )

    lines = [line("th", list(rows[0])), *(line("td", list(row.values())) for row in rows)]
    title = "" if board == "x-k-" else board.replace("-k", " k=", 1).replace("-", " ")
    return f"<h4>{html.escape(title)}</h4><table>{''.join(lines)}</table>"
