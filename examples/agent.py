"""Plays next to the last move: kinarow tournament --engine 'mine=python examples/agent.py' -a random"""

import kinarow


def choose(position: kinarow.Position) -> tuple[int, int]:
    row, col = position.moves[-1] if position.moves else (position.rows // 2, position.cols // 2)
    near = [(r, c) for r, c in position.legal if abs(r - row) <= 1 and abs(c - col) <= 1]
    return position.rng.choice(near or position.legal)


kinarow.serve(choose)
