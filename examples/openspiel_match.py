"""Plays kinarow's `mcts` against OpenSpiel's `MCTSBot`, both with their default settings.

pip install open_spiel && python examples/openspiel_match.py [GAMES]
"""

import sys

import pyspiel

import kinarow

SIZE, K, SIMS, C = 9, 5, 1000, 2.0


def openspiel(position: kinarow.Position) -> tuple[int, int]:
    game = pyspiel.load_game("gomoku", {"size": position.rows, "connect": position.k})
    state = game.new_initial_state()
    for row, col in position.moves:
        state.apply_action(row * position.cols + col)
    evaluator = pyspiel.RandomRolloutEvaluator(1, position.rng.getrandbits(31))
    memory_mb, solve, verbose = 1000, True, False
    bot = pyspiel.MCTSBot(game, evaluator, C, SIMS, memory_mb, solve, position.rng.getrandbits(31), verbose)
    return divmod(int(bot.step(state)), position.cols)


def main(games: int) -> None:
    run = kinarow.tournament([openspiel, f"mcts:sims={SIMS}:c={C}"], size=SIZE, k=K, games=games, seed=1)
    print(run.winrates[["agent", "games", "score", "score_low", "score_high"]].to_string(index=False))


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 400)
