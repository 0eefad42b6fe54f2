"""Serves an agent over the Gomocup protocol."""

import itertools
import os
import sys
import traceback
from collections.abc import Iterator
from typing import BinaryIO

from . import _program
from ._agents import Agent, Batched, Function, awaited, is_outage, seeded, summary
from ._position import Cell, Position, landing, read_move, remarks

_RULES = {0: "freestyle", 1: "standard", 4: "renju", 9: "caro", 256: "gravity"}
_OTHER_RULES = {2: " (a continuous game)", 8: " (caro in which overlines win)"}
_UNLIMITED_MS = 2_147_483_647
_LONGEST_SIDE = 32


def serve(choose: Agent, *, name: str = "python") -> None:
    """Answers a manager on stdin and stdout with the moves of any agent, until it says to stop.

    Whatever the function or a library prints goes to stderr. An exception ends the process with
    its traceback, which loses that game. `name` is for managers that show one.
    """
    if isinstance(choose, str):
        if code := _program.main(["engine", "--", choose]):
            sys.exit(code)
        return
    if sys.stdin.isatty():
        command = f"kinarow tournament --engine 'mine=python {sys.argv[0]}' --agents pattern"
        print(f"This agent waits for a manager. Press Ctrl-D, and try: {command}", file=sys.stderr)
    replies = os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(2, 1)
    sys.stdout.flush()
    sys.stdout = sys.stderr
    engine = _Engine(choose, name)
    lines = _lines(sys.stdin.buffer)
    for number, (word, rest) in enumerate(lines):
        if word == "END":
            break
        # This ends any unfinished line that the script has flushed. Managers skip a blank line, except that
        # c-gomoku-cli takes whatever comes first for the answer to ABOUT.
        if number == 0 and word != "ABOUT":
            replies.write("\n")
        if reply := engine.reply(word, rest, lines):
            replies.writelines(" ".join(line.splitlines()) + "\n" for line in reply)
            replies.flush()


def _lines(source: BinaryIO) -> Iterator[tuple[str, str]]:
    for line in source:
        word, _, rest = line.decode(errors="replace").strip().partition(" ")
        if word:
            yield word.upper(), rest.strip()


def _cell(text: str) -> Cell:
    col, row = text.split(",")[:2]
    return int(row), int(col)


def _stones(lines: Iterator[tuple[str, str]]) -> list[Cell]:
    """An order of play for the stones of a BOARD, which may come in any order."""
    stones = [word + rest for word, rest in itertools.takewhile(lambda line: line[0] != "DONE", lines)]
    own, others = ([_cell(stone) for stone in stones if stone.endswith(whose)] for whose in "12")
    if len(own) + len(others) != len(stones) or len(others) - len(own) not in (0, 1):
        raise ValueError("it cannot be my turn with these stones")
    sides = (own, others) if len(own) == len(others) else (others, own)
    return [sides[ply % 2][ply // 2] for ply in range(len(stones))]


class _Engine:
    def __init__(self, choose: Function | Batched, name: str) -> None:
        self.choose, self.name = choose, name
        self.rows = self.cols = 0
        self.moves: list[Cell] = []
        self.info: dict[str, str] = {}
        self.rng = seeded(None)
        self.rejections = 0

    def reply(self, word: str, rest: str, lines: Iterator[tuple[str, str]]) -> list[str]:
        try:
            reply = self.obey(word, rest, lines)
        except ValueError as error:
            return [f"ERROR {word}: {error}"]
        return self.answer(reply) if isinstance(reply, Position) else [reply] if reply else []

    def obey(self, word: str, rest: str, lines: Iterator[tuple[str, str]]) -> Position | str | None:
        """A command's reply, or the position in which it asks for a move."""
        match word:
            case "ABOUT":
                return f'name="{self.name}", kinarow="1"'
            case "INFO":
                key, _, value = rest.partition(" ")
                self.info[key.lower()] = value.strip()
                return None
            case "START" | "RECTSTART" | "RESTART":
                sides = [int(side) for side in rest.split(",")] if rest else [self.cols, self.rows]
                if not all(1 <= side <= _LONGEST_SIDE for side in sides):
                    raise ValueError(f"each side must be from 1 to {_LONGEST_SIDE}")
                self.cols, self.rows, self.moves = sides[0], sides[-1], []
                self.rng = seeded(self.info.get("kinarow_seed"))
                return "OK"
            case "TAKEBACK":
                self.moves.remove(_cell(rest))
                return "OK"
            case "TURN":
                return self.position([*self.moves, _cell(rest)])
            case "BOARD":
                return self.position(_stones(lines))
            case "BEGIN":
                return self.position(self.moves)
        return f"UNKNOWN {word}"

    def position(self, moves: list[Cell]) -> Position:
        grid = [[0] * self.cols for _ in range(self.rows)]
        for ply, (row, col) in enumerate(moves):
            if not (0 <= row < self.rows and 0 <= col < self.cols) or grid[row][col]:
                raise ValueError(f"{col},{row} is taken or off the board")
            grid[row][col] = -1 if ply % 2 else 1
        empty = [(row, col) for row in range(self.rows) for col in range(self.cols) if not grid[row][col]]
        if not empty:
            raise ValueError("there is no empty cell: send START first")
        if (rule := int(self.info.get("rule", 0))) not in _RULES:
            meaning = _OTHER_RULES.get(rule, "")
            raise ValueError(f"rule {rule}{meaning} is not supported: use 0, 1, 4, 9 or 256")
        if drops := _RULES[rule] == "gravity":
            empty = [landing(col, self.rows, moves) for col in range(self.cols) if not grid[0][col]]
        forbidden = set(map(_cell, self.info.pop("kinarow_forbidden", "").split()))
        limits = [int(self.info.get(key, _UNLIMITED_MS)) for key in ("timeout_turn", "time_left")]
        return Position(
            rows=self.rows,
            cols=self.cols,
            k=int(self.info.get("kinarow_k", min(4 if drops else 5, max(self.rows, self.cols)))),
            rule=_RULES[rule],
            moves=list(moves),
            grid=grid,
            to_move="white" if len(moves) % 2 else "black",
            legal=[cell for cell in empty if cell not in forbidden] or empty,
            time_left=max(min(limits), 0) / 1000 if min(limits) < _UNLIMITED_MS else None,
            rng=self.rng,
            rejected=self.info.pop("kinarow_rejected", None),
        )

    def answer(self, position: Position) -> list[str]:
        self.moves = list(position.moves)
        self.rejections = 0 if position.rejected is None else self.rejections + 1
        try:
            if isinstance(self.choose, Batched):
                move: object = self.ask_batched(self.choose, position)
            else:
                move = awaited(self.choose(position))
        except Exception as error:
            if is_outage(error):
                return [f"ERROR kinarow_stop {summary(error)}"]
            # This frame would only be noise above the agent's own.
            traceback.print_exception(
                error.with_traceback(error.__traceback__ and error.__traceback__.tb_next)
            )
            sys.exit(1)
        cell = read_move(move, self.rows, self.cols, position.rule, self.moves)
        if isinstance(cell, str):
            return [f"MESSAGE {cell}", "-1,-1"]
        self.moves.append(cell)
        score, comment = remarks(move)
        said = [f"MESSAGE kinarow_score {score}"] if score is not None else []
        said += [f"MESSAGE {comment}"] if comment else []
        return [*said, f"{cell[1]},{cell[0]}"]

    def ask_batched(self, agent: Batched, position: Position) -> int | Cell:
        from ._native import Board

        board = Board((f"{self.rows}x{self.cols}", position.k, position.rule), position.moves)
        seed = int(self.info.get("kinarow_seed") or self.rng.getrandbits(64))
        return agent._move(board, board.answer_seed(seed, self.rejections))
