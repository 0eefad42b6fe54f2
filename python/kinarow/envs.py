"""Environments for reinforcement learning, in the APIs of Gymnasium and PettingZoo.

An action is `row * cols + col`, or under gravity the column, and an illegal one loses the game. A win gives
1, a loss -1 and all else 0.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any, ClassVar, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ._agents import Agent, Features, batching, feature_names, is_file, packed, type_name
from ._connectx import agent_in
from ._error import BadInput
from ._game import Size, board_words
from ._native import Board, Encoding, Environments
from ._threads import calling_back

try:
    import gymnasium
    import pettingzoo
    from gymnasium import spaces
    from gymnasium.vector import AutoresetMode
    from gymnasium.vector.utils import batch_space
except ImportError as error:
    raise ImportError("kinarow.envs needs Gymnasium and PettingZoo: pip install 'kinarow[rl]'") from error

__all__ = ["Env", "VectorEnv", "aec_env"]

_Planes = NDArray[Any]
_Info = dict[str, Any]
_RENDERING: _Info = {"render_modes": ["ansi", "human", "rgb_array"], "render_fps": 2}
_NO_CALLS = nullcontext()


class _Games:
    """The native games, and the latest that has been seen of them."""

    def __init__(
        self,
        count: int,
        board: tuple[Size | None, int | None, str | None],
        opponent: Agent | None,
        openings: object,
        side: str,
        render_mode: str | None,
        threads: int | None = 1,
        features: Features = (),
        dtype: DTypeLike = "float32",
    ) -> None:
        self.opponent = agent_in(opponent) if is_file(opponent) else opponent
        if not (isinstance(self.opponent, str | None) or callable(self.opponent)):
            raise BadInput(f"{opponent!r} is not an agent: give a function, kinarow.batched(…) or a spec")
        if render_mode not in (None, *_RENDERING["render_modes"]):
            raise BadInput(f"unknown render_mode {render_mode!r}: use ansi, human or rgb_array")
        self.words, self.count, self.render_mode = board_words(*board), count, render_mode
        self.encoding = (feature_names(features), type_name(dtype))
        self.settings = (str(openings), side, threads and max(threads, 0))
        self.native = self._start()
        empty = Board(self.words, "")
        planes, legal, _ = empty.observe(Encoding(*self.encoding))
        # A threat plane counts the lines through a cell, of which each direction has up to k.
        most = 4 * empty.rules[2] if "threats" in self.encoding[0] else 1
        self.observation_space = spaces.Box(0, most, planes.shape[1:], planes.dtype.type)
        self.action_count = legal.size
        self._legal: NDArray[np.bool_] | None = None

    def _start(self) -> Environments:
        agent = self.opponent
        opponent = None if agent is None else (agent, batching(agent) if callable(agent) else None)
        return Environments(max(self.count, 0), self.words, Encoding(*self.encoding), opponent, self.settings)

    def _calling(self) -> AbstractContextManager[None]:
        return calling_back() if callable(self.opponent) else _NO_CALLS

    def __getstate__(self) -> _Info:
        return {**self.__dict__, "native": None, "_legal": None}

    def __setstate__(self, state: _Info) -> None:
        self.__dict__.update(state)
        self.native = self._start()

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
        with self._calling():
            planes, self._legal, _ = self.native.reset(seeds, chosen.tolist())
        return planes

    def step(
        self, actions: ArrayLike, autoreset: AutoresetMode = AutoresetMode.DISABLED
    ) -> tuple[_Planes, NDArray[np.float32], NDArray[np.bool_], _Planes]:
        """The planes, the rewards, which games have ended, and the last planes of those restarted."""
        array = np.asarray(actions)
        if array.shape != self.legal.shape[:1] or array.dtype.kind not in "iu":
            raise BadInput(
                f"give {self.count} whole-number actions, not shape {array.shape} of {array.dtype}"
            )
        # An interruption leaves some games half played.
        self._legal = None
        with self._calling():
            seen, rewards, ended, replaced = self.native.step(packed(array, np.int64), autoreset.value)
        self._legal = seen[1]
        return seen[0], rewards, ended, replaced[0]

    def render(self) -> tuple[Any, ...] | None:
        if self.render_mode == "rgb_array":
            return tuple(self.native.frames())
        if self.render_mode == "human":
            print(*self.native.diagrams(), sep="\n\n")
        return tuple(self.native.diagrams()) if self.render_mode == "ansi" else None


def _autoreset(mode: AutoresetMode | str) -> AutoresetMode:
    for known in AutoresetMode:
        if mode in (known, known.value, known.name.lower()):
            return known
    raise BadInput(f"unknown autoreset_mode {mode!r}: use same_step, next_step or disabled")


class VectorEnv(gymnasium.vector.VectorEnv[_Planes, ArrayLike, NDArray[Any]]):
    """`num_envs` games, stepped together. `autoreset_mode` says when one that has ended is reset.

    The observations are as `batch.planes`, and a reward is for the side that has just acted. With no
    `opponent` the learner plays both sides. Otherwise it plays `side`, and a step includes the reply of
    the opponent, which may be any agent. A built-in uses up to `threads` threads. `openings` is as for a
    tournament, and `features` and `dtype` as for `batched`. Game `i` gets `seed + i`.
    """

    metadata: _Info = {**_RENDERING, "autoreset_mode": AutoresetMode.SAME_STEP}  # noqa: RUF012

    def __init__(
        self,
        num_envs: int,
        size: Size | None = None,
        k: int | None = None,
        rule: str | None = None,
        *,
        opponent: Agent | None = None,
        openings: object = "empty",
        side: str = "random",
        threads: int | None = None,
        features: Features = (),
        dtype: DTypeLike = "float32",
        autoreset_mode: AutoresetMode | str = AutoresetMode.SAME_STEP,
        render_mode: str | None = None,
    ) -> None:
        self.autoreset_mode = _autoreset(autoreset_mode)
        self.metadata = {**self.metadata, "autoreset_mode": self.autoreset_mode}
        self._games = _Games(
            num_envs, (size, k, rule), opponent, openings, side, render_mode, threads, features, dtype
        )
        self.num_envs, self.render_mode = num_envs, render_mode
        self.single_observation_space = self._games.observation_space
        self.single_action_space = spaces.Discrete(self._games.action_count)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: _Info | None = None
    ) -> tuple[_Planes, _Info]:
        super().reset(seed=seed if isinstance(seed, int) else None)
        return self._games.reset(seed, (options or {}).get("reset_mask")), self._shown()

    def step(self, actions: ArrayLike) -> tuple[_Planes, NDArray[Any], NDArray[Any], NDArray[Any], _Info]:
        planes, rewards, ended, last = self._games.step(actions, self.autoreset_mode)
        infos = self._shown()
        if len(last):
            final = np.empty(self.num_envs, object)
            final[ended] = np.fromiter(last, object, len(last))
            infos |= {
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

    def _shown(self) -> _Info:
        """The infos that every step has. A wrapper passes these on, where it would hide `action_masks`."""
        if self.render_mode == "human":
            self.render()
        return {"action_mask": self._games.legal.view(np.int8), "_action_mask": np.ones(self.num_envs, bool)}


class Env(gymnasium.Env[_Planes, np.int64]):
    """One game against an `opponent`, which moves inside `step`. The rest is as for `VectorEnv`."""

    metadata = _RENDERING

    def __init__(
        self,
        size: Size | None = None,
        k: int | None = None,
        rule: str | None = None,
        *,
        opponent: Agent | None = "random",
        openings: object = "empty",
        side: str = "random",
        features: Features = (),
        dtype: DTypeLike = "float32",
        render_mode: str | None = None,
    ) -> None:
        self._games = _Games(1, (size, k, rule), opponent, openings, side, render_mode, 1, features, dtype)
        self.render_mode = render_mode
        self.observation_space = self._games.observation_space
        self.action_space = spaces.Discrete(self._games.action_count)

    def reset(self, *, seed: int | None = None, options: _Info | None = None) -> tuple[_Planes, _Info]:
        super().reset(seed=seed)
        return self._shown(self._games.reset(seed)), self._info()

    def step(self, action: SupportsIndex) -> tuple[_Planes, float, bool, bool, _Info]:
        planes, rewards, ended, _ = self._games.step(np.ravel(np.asarray(action)))
        return self._shown(planes), float(rewards[0]), bool(ended[0]), False, self._info()

    def action_masks(self) -> NDArray[np.bool_]:
        """`(actions,)`: which actions are legal now."""
        return self._games.legal.reshape(-1)

    def render(self) -> Any:
        boards = self._games.render()
        return boards[0] if boards else None

    def _info(self) -> _Info:
        return {"action_mask": self.action_masks().view(np.int8)}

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
        self.agents = list(self.possible_agents)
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

    def render(self) -> Any:
        boards = self._games.render()
        return boards[0] if boards else None

    def close(self) -> None:
        pass

    def _show(self, planes: _Planes) -> None:
        self._planes = planes[0]
        self.agent_selection = self._mover = "player_0" if planes[0, 2, 0, 0] else "player_1"
        if self.render_mode == "human":
            self.render()
