"""The training: rounds of self-play and of gradient steps, with a rating and a save now and then."""

from __future__ import annotations

import contextlib
import copy
import dataclasses
import io
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, distributed

import kinarow

from .folder import STATE, Progress, replace, write_curves
from .learner import Learner
from .model import Model

RATING_SIMS = 32
# The shares of the time at which it is rated. It is at the others only if ratings stay under a tenth of it.
SURE_RATINGS = (0, 1 / 2, 1)
OTHER_RATINGS = (1 / 64, 1 / 32, 1 / 16, 1 / 8, 1 / 4, 3 / 8, 3 / 4)
MOST_WINDOW = 2_000_000
WARM_UP_STEPS = 20


class Training:
    """Each process has one, with games and a replay buffer of its own. The first writes all else."""

    def __init__(
        self, model: Model, state: dict[str, Any] | None, out: Path, minutes: float, threads: int
    ) -> None:
        self.model = model
        self.recipe = model.recipe
        self.out = out
        self.total_seconds = 60 * minutes
        self.threads = threads
        self.rank = distributed.get_rank() if distributed.is_initialized() else 0
        self.processes = distributed.get_world_size() if distributed.is_initialized() else 1
        self.learner = Learner(model, self.processes > 1)
        # A new process has nothing to take a step with yet, and all must take the same steps.
        self.progress = Progress(**state["progress"] | {"owed_steps": 0}) if state else Progress()
        self.replay_path = out / f"replay-{self.rank}.npz"
        self.replay = kinarow.Samples.load(self.replay_path) if self.replay_path.exists() else None
        self.losses: list[Tensor] = []
        self.began = time.monotonic() - self.progress.seconds
        self.next_save = self.next_report = 0.0
        if state:
            self.learner.load_state_dict(state["optimiser"])
        else:
            self.save()

    def run(self, stop: threading.Event) -> bool:
        """Trains until the time is up or `stop` is set in any process, and says whether it was the time.

        A copy of the network plays each round on another thread, while this one learns from the round before.
        """
        recipe = self.recipe
        seed = hash((recipe.seed, self.rank, self.progress.games)) % 2**63
        model = copy.deepcopy(self.model)
        games = kinarow.SelfPlay(
            model.player(),
            **recipe.board,
            seed=seed,
            openings=recipe.starts(seed),
            fast_sims=recipe.fast_sims or None,
            threads=self.threads if model.place.is_cuda else 1,
            out=self.out / "self-play" if self.rank == 0 else None,
            force=True,
        )
        with games, ThreadPoolExecutor(1) as actor:
            while True:
                share, stops = self.summed(self.share_of_time() if self.rank == 0 else 0, stop.is_set())
                if self.rank == 0 and not stops:
                    self.report(share)
                if stops or share >= 1 or time.monotonic() > self.next_save:
                    self.save()
                if stops or share >= 1:
                    return not stops
                model.load_state_dict(self.model.state_dict())
                playing = actor.submit(games.play, recipe.round_games)
                if self.threads == 1:
                    playing.result()
                self.learn(share)
                self.remember(playing.result())

    def summed(self, *numbers: float) -> list[float]:
        """Each number's sum over the processes."""
        sums = torch.tensor(numbers, dtype=torch.float64, device=self.model.place.device)
        if self.processes > 1:
            distributed.all_reduce(sums)
        return sums.tolist()

    def share_of_time(self) -> float:
        """How much is gone of the time, less that which the last rating will take."""
        self.progress.seconds = time.monotonic() - self.began
        kept_back = min(sum(self.progress.rating_seconds[-1:]), self.total_seconds / 10)
        return self.progress.seconds / (self.total_seconds - kept_back)

    def remember(self, samples: kinarow.Samples) -> None:
        recipe = self.recipe
        progress = self.progress
        # Tactics play the last three plies without asking the network.
        if recipe.tactics and (samples.plies_left > 3).any():
            samples = samples[samples.plies_left > 3]
        progress.games += recipe.round_games * self.processes
        (positions,) = self.summed(len(samples))
        progress.positions += int(positions)
        own_positions = progress.positions / self.processes
        window = min(recipe.least_window + int(recipe.window_share * own_positions), MOST_WINDOW)
        self.replay = (samples if self.replay is None else self.replay + samples)[-window:]
        progress.owed_steps += recipe.uses * positions / self.processes / recipe.train_batch_size

    def learn(self, share: float) -> None:
        progress = self.progress
        while progress.owed_steps >= 1 and self.replay is not None:
            progress.owed_steps -= 1
            progress.steps += 1
            # The learning rate falls in a straight line through the last seven tenths of the time.
            rate_share = min(1, progress.steps / WARM_UP_STEPS, 1.4 * (1 - share) + 0.02)
            batch = self.replay.draw(self.recipe.train_batch_size, seed=progress.steps)
            losses = self.learner.step(batch, rate_share)
            if self.rank == 0:
                self.losses.append(losses)

    def is_rating_due(self, share: float) -> bool:
        progress = self.progress
        rated = -1 if progress.rated_at is None else progress.rated_at / self.total_seconds
        passed = {mark for mark in SURE_RATINGS + OTHER_RATINGS if rated < mark <= share}
        if passed.intersection(SURE_RATINGS):
            return True
        to_come = 1 + sum(mark > share for mark in SURE_RATINGS)
        cost = sum(progress.rating_seconds) + 1.5 * to_come * sum(progress.rating_seconds[-1:])
        return bool(passed) and cost < self.total_seconds * 0.1 * (0.5 + share / 2)

    def report(self, share: float) -> None:
        """Adds a row to the progress and prints it, if it is time for one."""
        progress = self.progress
        is_rated = self.is_rating_due(share)
        if not is_rated and progress.seconds < self.next_report:
            return
        self.next_report = progress.seconds + min(max(self.total_seconds / 30, 2), 60)
        row = {"minutes": progress.seconds / 60, "games": progress.games}
        line = f"{progress.seconds // 60:3.0f}:{int(progress.seconds % 60):02}{progress.games:11,} games"
        if self.losses:
            row["policy_loss"], row["value_loss"] = torch.stack(self.losses).mean(0).tolist()
            line += f"   policy loss {row['policy_loss']:.2f}   value loss {row['value_loss']:.2f}"
            self.losses.clear()
        if is_rated:
            rating = self.rate()
            progress.rated_at = max(progress.seconds, share * self.total_seconds)
            row |= {column: float(rating[column]) for column in ("elo", "elo_low", "elo_high")}
            line += f"   {rating.elo:+.0f} Elo ({rating.elo_low:.0f} to {rating.elo_high:.0f})".replace(
                "nan", "?"
            )
        progress.rows.append(row)
        print(line, flush=True)
        if is_rated:
            write_curves(self.out, progress)
            self.next_save = 0

    def rate(self) -> Any:
        """Keeps a checkpoint, and gives its row of `ratings.csv`."""
        began = time.monotonic()
        games = self.progress.games
        replace(self.out / f"checkpoints/{games}.pt", lambda file: torch.save(self.model.state_dict(), file))
        # Its warnings ask for more games. The interval and the note say the same.
        with contextlib.redirect_stderr(io.StringIO()):
            run = kinarow.rate(
                {"net": self.model.agent(RATING_SIMS)},
                **self.recipe.board,
                step=games,
                # An untrained network's games are very long.
                games=min(max(100, int(self.total_seconds / 2)), 400) if games else 100,
                within=100 if self.total_seconds < 900 else 60,
                seed=self.recipe.seed,
                threads=self.threads,
                out=self.out,
                force=True,
                quiet=True,
            )
        self.progress.rating_seconds.append(time.monotonic() - began)
        return run.ratings.set_index("step").loc[games]

    def save(self) -> None:
        began = time.monotonic()
        self.progress.seconds = began - self.began
        if self.rank == 0:
            weights = self.model.state_dict()
            state = {
                "weights": weights,
                "optimiser": self.learner.state_dict(),
                "progress": dataclasses.asdict(self.progress),
            }
            replace(self.out / STATE, lambda file: torch.save(state, file))
            replace(self.out / "weights.pt", lambda file: torch.save(weights, file))
            replace(self.out / "recipe.json", lambda file: file.write(self.recipe.to_json().encode()))
        if self.replay is not None:
            self.replay.save(self.replay_path)
        # Saving takes at most a hundredth of the time.
        self.next_save = time.monotonic() + max(5, 100 * (time.monotonic() - began))
