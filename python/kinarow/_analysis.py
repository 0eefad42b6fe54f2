"""An agent's best moves in one position."""

from __future__ import annotations

import html
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ._native import RANK_LETTERS, percent
from ._position import Cell, cell_name


@dataclass(frozen=True)
class RankedMove:
    """A move, and what an agent thinks of it. What the agent does not say is None."""

    move: Cell
    score: float | None
    """The mover's expected score, from 0 to 1."""
    proved: bool
    line: list[Cell]
    """The move, and then the play that is expected to follow it."""
    prior: float | None
    """A network's."""
    nodes: int | None
    """For a network, the move's visits."""
    depth: int | None

    @classmethod
    def _of(cls, found: dict[str, Any], cells: Mapping[str, Cell]) -> RankedMove:
        line = [cells[name] for name in found["line"]]
        figures = {name: found[name] for name in ("score", "proved", "prior", "nodes", "depth")}
        return cls(move=line[0], line=line, **figures)


class Analysis(list[RankedMove]):
    """A list of moves, the best first. A notebook draws them on the board."""

    def __init__(self, moves: list[RankedMove], svg: str) -> None:
        super().__init__(moves)
        self._svg = svg

    def _repr_html_(self) -> str:
        has_priors = any(ranked.prior is not None for ranked in self)
        rows = [["", "move", "score", "line", *(["prior", "visits"] if has_priors else [])]]
        for rank, ranked in enumerate(self):
            letter = RANK_LETTERS[rank : rank + 1]
            score = _percent(ranked.score) + (", proved" if ranked.proved else "")
            search = [_percent(ranked.prior), str(ranked.nodes)] if has_priors else []
            rows.append(
                [letter, cell_name(ranked.move), score, " ".join(map(cell_name, ranked.line)), *search]
            )
        lines = (
            "".join(f'<td style="text-align:left">{html.escape(text)}</td>' for text in row) for row in rows
        )
        return f"<div>{self._svg}<table>{''.join(f'<tr>{line}</tr>' for line in lines)}</table></div>"


def _percent(share: float | None) -> str:
    return "" if share is None else percent(share)
