"""Environments for reinforcement learning, in the APIs of Gymnasium and PettingZoo.

An action is `row * cols + col`, or under gravity the column, and an illegal one loses the game. A win gives
1, a loss -1 and all else 0.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, ClassVar, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._agents import packed
from ._error import BadInput
from ._game import Size, board_words
from ._native import Board, Encoding, Environments

try:
    import gymnasium
    import pettingzoo
    from gymnasium import spaces
    from gymnasium.vector.utils import batch_space
except ImportError as error:
    raise ImportError("kinarow.envs needs Gymnasium and PettingZoo: pip install 'kinarow[rl]'") from error

__all__ = ["Env", "VectorEnv", "aec_env"]

_Planes = NDArray[np.float32]
_Info = dict[str, Any]
_RENDERING: _Info = {"render_modes": ["ansi", "human"], "render_fps": 2}


class _Games:
    """The native games, and the latest that has been seen of them."""

    def __init__(
        self,
        count: int,
        board: tuple[Size | None, int | None, str | None],
        opponent: str | None,
        openings: object,
        side: str,
        render_mode: str | None,
        threads: int | None = 1,
    ) -> None:
        if not isinstance(opponent, str | None):
            raise BadInput(
                "the opponent must be a built-in's spec: to play your own, leave it out of a VectorEnv"
            )
        if render_mode not in (None, *_RENDERING["render_modes"]):
            raise BadInput(f"unknown render_mode {render_mode!r}: use ansi or human")
        words, self.count, self.render_mode = board_words(*board), count, render_mode
        self.settings = (max(count, 0), words, opponent, str(openings), side, threads and max(threads, 0))
        self.native = Environments(*self.settings)
        planes, legal, _ = Board(words, "").observe(Encoding((), "float32"))
        self.observation_space, self.action_count = spaces.Box(0, 1, planes.shape[1:], np.float32), legal.size
        self._legal: NDArray[np.bool_] | None = None

    def __getstate__(self) -> _Info:
        return {**self.__dict__, "native": None, "_legal": None}

    def __setstate__(self, state: _Info) -> None:
        self.__dict__.update(state, native=Environments(*state["settings"]))

    @property
    def legal(self) -> NDArray[np.bool_]:
        if self._legal is None:
            raise gymnasium.error.ResetNeeded("no game is under way: call reset")
        return self._legal

    def reset(self, seed: int | Sequence[int | None] | None, mask: ArrayLike | None = None) -> _Planes:
        chosen = np.ones(self.count, bool) if mask is None else np.asarray(mask)
        if chosen.shape != (self.count,) or chosen.dtype != bool:
            raise BadInput(f"reset_mask needs {self.count} bools, not shape {chosen.shape} of {chosen.dtype}")
        if self._legal is None and not chosen.all():
            raise gymnasium.error.ResetNeeded("no game is under way: reset them all first")
        if isinstance(seed, int | np.integer):
            seed = range(int(seed), int(seed) + self.count)
        if seed is not None and len(seed) != self.count:
            raise BadInput(f"give one seed, or one for each of the {self.count} games")
        seeds = [] if seed is None else [each and int(each) % 2**64 for each in seed]
        self._legal = None
        planes, self._legal, _ = self.native.reset(seeds, chosen.tolist())
        return planes

    def step(
        self, actions: ArrayLike, restarts: bool = False
    ) -> tuple[_Planes, NDArray[np.float32], NDArray[np.bool_], _Planes]:
        """The planes, the rewards, which games have ended, and the last planes of those restarted."""
        array = np.asarray(actions)
        if array.shape != self.legal.shape[:1] or array.dtype.kind not in "iu":
            raise BadInput(
                f"give {self.count} whole-number actions, not shape {array.shape} of {array.dtype}"
            )
        # An interruption leaves some games half played.
        self._legal = None
        seen, rewards, ended, replaced = self.native.step(packed(array, np.int64), restarts)
        self._legal = seen[1]
        return seen[0], rewards, ended, replaced[0]

    def render(self) -> tuple[str, ...] | None:
        if self.render_mode == "human":
            print(*self.native.diagrams(), sep="\n\n")
        return tuple(self.native.diagrams()) if self.render_mode == "ansi" else None


class VectorEnv(gymnasium.vector.VectorEnv[_Planes, ArrayLike, NDArray[Any]]):
    """`num_envs` games, stepped together. One that ends is reset in the same step.

    The observations are as `batch.planes`, and a reward is for the side that has just acted. With no
    `opponent` the learner plays both sides. Otherwise it plays `side`, and a step includes the opponent's
    reply, on up to `threads` threads. `openings` is as for a tournament. Game `i` gets `seed + i`.
    """

    metadata: _Info = {**_RENDERING, "autoreset_mode": gymnasium.vector.AutoresetMode.SAME_STEP}  # noqa: RUF012

    def __init__(
        self,
        num_envs: int,
        size: Size | None = None,
        k: int | None = None,
        rule: str | None = None,
        *,
        opponent: str | None = None,
        openings: object = "empty",
        side: str = "random",
        threads: int | None = None,
        render_mode: str | None = None,
    ) -> None:
        self._games = _Games(num_envs, (size, k, rule), opponent, openings, side, render_mode, threads)
        self.num_envs, self.render_mode = num_envs, render_mode
        self.single_observation_space = self._games.observation_space
        self.single_action_space = spaces.Discrete(self._games.action_count)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: _Info | None = None
    ) -> tuple[_Planes, _Info]:
        super().reset(seed=seed if isinstance(seed, int) else None)
        return self._games.reset(seed, (options or {}).get("reset_mask")), {}

    def step(self, actions: ArrayLike) -> tuple[_Planes, NDArray[Any], NDArray[Any], NDArray[Any], _Info]:
        planes, rewards, ended, last = self._games.step(actions, restarts=True)
        infos: _Info = {}
        if len(last):
            final = np.empty(self.num_envs, object)
            final[ended] = np.fromiter(last, object, len(last))
            infos = {
                "final_obs": final,
                "_final_obs": ended.copy(),
                "final_info": {},
                "_final_info": ended.copy(),
            }
        return planes, rewards, ended, np.zeros(self.num_envs, bool), infos

    def action_masks(self) -> NDArray[np.bool_]:
        """`(num_envs, actions)`: which actions are legal now."""
        return self._games.legal

    def render(self) -> Any:
        return self._games.render()


class Env(gymnasium.Env[_Planes, np.int64]):
    """One game against a built-in `opponent`, which moves inside `step`. The rest is as for `VectorEnv`."""

    metadata = _RENDERING

    def __init__(
        self,
        size: Size | None = None,
        k: int | None = None,
        rule: str | None = None,
        *,
        opponent: str | None = "random",
        openings: object = "empty",
        side: str = "random",
        render_mode: str | None = None,
    ) -> None:
        self._games = _Games(1, (size, k, rule), opponent, openings, side, render_mode)
        self.render_mode = render_mode
        self.observation_space = self._games.observation_space
        self.action_space = spaces.Discrete(self._games.action_count)

    def reset(self, *, seed: int | None = None, options: _Info | None = None) -> tuple[_Planes, _Info]:
        super().reset(seed=seed)
        return self._shown(self._games.reset(seed)), {}

    def step(self, action: SupportsIndex) -> tuple[_Planes, float, bool, bool, _Info]:
        planes, rewards, ended, _ = self._games.step(np.ravel(np.asarray(action)))
        return self._shown(planes), float(rewards[0]), bool(ended[0]), False, {}

    def action_masks(self) -> NDArray[np.bool_]:
        """`(actions,)`: which actions are legal now."""
        return self._games.legal.reshape(-1)

    def render(self) -> Any:
        boards = self._games.render()
        return boards and boards[0]

    def _shown(self, planes: _Planes) -> _Planes:
        if self.render_mode == "human":
            self.render()
        return planes.reshape(planes.shape[1:])


class aec_env(pettingzoo.AECEnv):  # type: ignore[misc]
    """One game between `player_0`, who is black, and `player_1`, laid out as PettingZoo's classics are."""

    metadata: ClassVar[_Info] = {**_RENDERING, "name": "kinarow_v0", "is_parallelizable": False}

    def __init__(
        self,
        size: Size | None = None,
        k: int | None = None,
        rule: str | None = None,
        *,
        openings: object = "empty",
        render_mode: str | None = None,
    ) -> None:
        self._games = _Games(1, (size, k, rule), None, openings, "random", render_mode)
        self.render_mode, self.possible_agents = render_mode, ["player_0", "player_1"]
        shapes = {
            "observation": (*self._games.observation_space.shape[1:], 2),
            "action_mask": (self._games.action_count,),
        }
        self.observation_spaces = {
            agent: spaces.Dict({key: spaces.Box(0, 1, shape, np.int8) for key, shape in shapes.items()})
            for agent in self.possible_agents
        }
        self.action_spaces = {
            agent: spaces.Discrete(self._games.action_count) for agent in self.possible_agents
        }

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: _Info | None = None) -> None:
        self.agents = list(self.possible_agents)
        self.rewards, self._cumulative_rewards = (dict.fromkeys(self.agents, 0.0) for _ in range(2))
        self.terminations, self.truncations = (dict.fromkeys(self.agents, False) for _ in range(2))
        self.infos: dict[str, _Info] = {agent: {} for agent in self.agents}
        self._show(self._games.reset(seed))

    def observe(self, agent: str) -> dict[str, NDArray[np.int8]]:
        own, other = self._planes[:2] if agent == self._mover else self._planes[1::-1]
        mask = self._games.legal[0] & (agent == self._mover and not any(self.terminations.values()))
        return {
            "observation": np.stack([own, other], -1).astype(np.int8),
            "action_mask": mask.astype(np.int8),
        }

    def step(self, action: SupportsIndex | None) -> None:
        actor = self.agent_selection
        if self.terminations[actor] or self.truncations[actor]:
            self._was_dead_step(action)
            return
        planes, rewards, ended, _ = self._games.step(np.ravel(np.asarray(action)))
        self.rewards = {
            agent: float(rewards[0] if agent == actor else 0 - rewards[0]) for agent in self.agents
        }
        self.terminations = dict.fromkeys(self.agents, bool(ended[0]))
        self._accumulate_rewards()
        self._show(planes)

    def render(self) -> str | None:
        boards = self._games.render()
        return boards[0] if boards else None

    def close(self) -> None:
        pass

    def _show(self, planes: _Planes) -> None:
        self._planes = planes[0]
        self.agent_selection = self._mover = "player_0" if planes[0, 2, 0, 0] else "player_1"
        if self.render_mode == "human":
            self.render()
