"""The commands that write a folder, as functions. A keyword that is None has the default of its flag."""

from __future__ import annotations

import os
import pathlib
import shlex
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

from . import _calls
from ._agents import Agent, Agents, InMemory, to_specs
from ._error import BadInput
from ._game import Game, Size, board_words, size_text
from ._run import Run
from ._samples import Samples

if TYPE_CHECKING:
    from distributed import Client

Path: TypeAlias = str | os.PathLike[str]
Engines: TypeAlias = Mapping[str, str | Sequence[Path]]
Count: TypeAlias = int | str
"""A number, or text such as `"5k"`."""
Texts: TypeAlias = str | Iterable[str]
Anchors: TypeAlias = Texts | Mapping[str, float | None]


def tournament(
    agents: Agents | None = None,
    *,
    engines: Engines | None = None,
    engine: Texts | None = None,
    config: Path | None = None,
    size: int | str | Iterable[Size] | None = None,
    k: int | str | Iterable[int] | None = None,
    rule: Texts | None = None,
    gauntlet: Texts | None = None,
    games: Count | None = None,
    openings: Path | None = None,
    seed: Count | None = None,
    threads: int | None = None,
    max_plies: int | None = None,
    retries: int | None = None,
    shard: str | None = None,
    move_time: str | None = None,
    game_time: str | None = None,
    increment: str | None = None,
    time_margin: str | None = None,
    startup_time: str | None = None,
    sprt: str | Sequence[float] | None = None,
    sprt_model: str | None = None,
    alpha: float | None = None,
    beta: float | None = None,
    anchor: Anchors | None = None,
    out: Path | None = None,
    force: bool = False,
    no_games: bool = False,
    no_report: bool = False,
    png: bool = False,
    log: bool = False,
    annotate: bool = False,
    keep_going: bool = False,
    quiet: bool = False,
    client: Client | None = None,
    shards: int | None = None,
) -> Run:
    """Plays a tournament, and returns its tables. The keywords mean what the command's flags do.

    `agents` are specs, files, functions, `batched` agents and networks: a list, or a dict that names them.
    `engines` maps names to commands; they come before `agents`, so `sprt` tests the first engine. `engine`
    takes more in the flag's form, `NAME=COMMAND`. `anchor` may map names to ratings. With a Dask `client` the
    run is played there as `shards` shards, by default four a worker thread, or 256 if there is no worker
    yet.

        run = kinarow.tournament(agents=[choose, "pattern"], size=9, games=200, seed=1)
    """
    keywords, in_memory = _request({**locals(), "size": _sizes(size), "client": None, "shards": None})
    if client is not None:
        from . import _shards

        return Run(_shards.play(keywords, in_memory, client, shards))
    if shards is not None:
        raise BadInput("shards need somewhere to run: pass client= too")
    return _run("tournament", keywords, in_memory)


def resume(
    folder: Path,
    *,
    agents: Agents | None = None,
    games: Count | None = None,
    threads: int | None = None,
    force: bool = False,
    quiet: bool = False,
) -> Run:
    """Finishes an interrupted run, or extends one.

    Its agents in memory must be handed in again, under the same names, and must repeat their recorded moves
    unless `force` is set. Specs among `agents` are passed over, since the run has its own.
    """
    return _run(
        "resume", {**locals(), "folder": os.fspath(folder), "agents": None}, to_specs(agents or [])[1]
    )


def grade(
    agents: Agents | None = None,
    *,
    engines: Engines | None = None,
    engine: Texts | None = None,
    config: Path | None = None,
    size: int | str | Iterable[Size] | None = None,
    k: int | str | Iterable[int] | None = None,
    rule: Texts | None = None,
    from_: Path | None = None,
    positions: Count | None = None,
    retries: int | None = None,
    keep_going: bool = False,
    move_time: str | None = None,
    seed: Count | None = None,
    threads: int | None = None,
    out: Path | None = None,
    force: bool = False,
    png: bool = False,
    quiet: bool = False,
) -> Run:
    """Counts each agent's mistakes against perfect play, in `grades`, `grades_by_depth` and `mistakes`.

    `from_` is the flag `--from`: a file of positions to grade on.
    """
    return _run("grade", *_request({**locals(), "size": _sizes(size)}))


def rate(
    agents: Agents | None = None,
    *,
    engines: Engines | None = None,
    engine: Texts | None = None,
    size: Size | None = None,
    k: int | None = None,
    rule: str | None = None,
    step: Count | None = None,
    within: float | None = None,
    games: Count | None = None,
    retries: int | None = None,
    seed: Count | None = None,
    threads: int | None = None,
    move_time: str | None = None,
    game_time: str | None = None,
    increment: str | None = None,
    time_margin: str | None = None,
    startup_time: str | None = None,
    out: Path | None = None,
    force: bool = False,
    no_games: bool = False,
    no_report: bool = False,
    png: bool = False,
    log: bool = False,
    quiet: bool = False,
) -> Run:
    """Places each agent on the board's fixed scale, where `random` is 0, and returns the folder's `ratings`.

    Ratings with the same `out` gather there, and those with a `step` make a curve.

        kinarow.rate({"net": net}, size=9, step=400, out="results/training")
    """
    return _run("rate", *_request({**locals(), "size": size_text(size)}))


def report(
    *paths: Path | Iterable[Path],
    out: Path | None = None,
    exclude: Texts | None = None,
    anchor: Anchors | None = None,
    png: bool = False,
    all_charts: bool = False,
    no_title: bool = False,
    log_step: bool = False,
    force: bool = False,
    size: Size | None = None,
    k: int | None = None,
    rule: str | None = None,
    quiet: bool = False,
) -> Run:
    """Rates runs, folders or tables together, or draws a folder of `rate`, `grade` or `review` again."""
    exclude = [exclude] if isinstance(exclude, str) else list(exclude or [])
    keywords = {**locals(), "paths": _paths(paths), "size": size_text(size), "anchor": _anchors(anchor)}
    run = _run("report", keywords)
    run._records = [pathlib.Path(path).absolute() for path in keywords["paths"]]
    run._assumed = board_words(size, k, rule)
    run._excluded = exclude
    return run


def review(
    *paths: Path | Iterable[Path],
    agent: str | None = None,
    games: Count | None = None,
    nodes: Count | None = None,
    threads: int | None = None,
    out: Path | None = None,
    force: bool = False,
    size: Size | None = None,
    k: int | None = None,
    rule: str | None = None,
    quiet: bool = False,
) -> Run:
    """Finds the mistakes in runs or any records, in `review` and `turning_points`, and writes a page of them.

    kinarow.review(run, agent="net", games=100).turning_points
    """
    return _run("review", {**locals(), "paths": _paths(paths), "size": size_text(size)})


def analyse(
    games_or_file: Path | Iterable[Game | str],
    agent: Agent | None = None,
    top: int = 1,
    *,
    engines: Engines | None = None,
    engine: str | None = None,
    size: Size | None = None,
    k: int | None = None,
    rule: str | None = None,
    move_time: str | None = None,
    threads: int | None = None,
    out: Path | None = None,
    force: bool = False,
    quiet: bool = False,
) -> Run:
    """Labels positions with an agent's best moves, by default `"expert"`'s, in `analysis` and `samples()`.

    It takes a list of `Game`s or of moves as text, each one position; a file with a position on each line; or
    a run or game records, for every position in their games.

        kinarow.analyse(run, "expert:nodes=100k").samples()
    """
    keywords = {
        **locals(),
        "size": size_text(size),
        "agents": None if agent is None else [agent],
    }
    del keywords["games_or_file"], keywords["agent"]
    return _run("analyse", *_request(keywords | _positions(games_or_file)))


def exploit(
    agents: Agents | None = None,
    *,
    engines: Engines | None = None,
    engine: Texts | None = None,
    size: Size | None = None,
    k: int | None = None,
    rule: str | None = None,
    games: Count | None = None,
    openings: Path | None = None,
    nodes: Count | None = None,
    retries: int | None = None,
    seed: Count | None = None,
    threads: int | None = None,
    move_time: str | None = None,
    game_time: str | None = None,
    increment: str | None = None,
    time_margin: str | None = None,
    startup_time: str | None = None,
    out: Path | None = None,
    force: bool = False,
    quiet: bool = False,
) -> Run:
    """Learns to beat each agent. `exploits` says how well that did, and `games` has the shortest wins.

    kinarow.exploit({"net": net}, size=6, k=4).exploits
    """
    return _run("exploit", *_request({**locals(), "size": size_text(size)}))


def _positions(given: Path | Iterable[Game | str]) -> dict[str, Any]:
    """The keywords for a file, or for a list of positions and their board."""
    if isinstance(given, str | os.PathLike):
        return {"path": given}
    if not isinstance(given, Iterable):
        raise BadInput(
            f"{type(given).__name__} is no file or list of games: for one game, call its own analyse()"
        )
    each = [one._keywords() if isinstance(one, Game) else {"moves": one} for one in given]
    positions = [one.pop("moves") for one in each]
    boards = [board for board in each if board]
    if any(board != boards[0] for board in boards):
        raise BadInput("the games are on several boards: analyse each board's by themselves")
    return {"positions": positions, **next(iter(boards), {})}


def _run(command: str, keywords: Mapping[str, object], agents: InMemory | None = None) -> Run:
    return Run(_calls.run(command, keywords, agents)["out"])


def _request(keywords: dict[str, Any]) -> tuple[dict[str, Any], InMemory]:
    """A function's keywords as a request has them, and the agents in memory that it names."""
    specs, in_memory = (None, {}) if keywords["agents"] is None else to_specs(keywords["agents"])
    engines = [f"{name}={_joined(command)}" for name, command in (keywords.pop("engines") or {}).items()]
    engines += [keywords["engine"]] if isinstance(keywords["engine"], str) else keywords["engine"] or []
    lineup = {"agents": None if specs is None else ",".join(specs), "engine": engines, "engines_first": True}
    return {**keywords, **lineup, "anchor": _anchors(keywords.get("anchor"))}, in_memory


def _joined(command: str | Sequence[Path]) -> str:
    if callable(command):
        raise BadInput("engines= takes commands: give a function in agents=")
    return command if isinstance(command, str) else shlex.join(os.fspath(word) for word in command)


def _sizes(size: int | str | Iterable[Size] | None) -> str | list[str | None] | None:
    """The sizes of a command that takes a list of boards, where a pair could mean one or two."""
    if isinstance(size, Mapping):
        raise BadInput("size would lose the values of a dict: give it a list")
    if isinstance(size, tuple) and len(size) == 2 and all(hasattr(side, "__index__") for side in size):
        one, two = size_text(size), list(size)
        raise BadInput(f'size={size} could be one board or two: write "{one}" for one, or {two} for two')
    return (
        size_text(size)
        if isinstance(size, str) or not isinstance(size, Iterable)
        else list(map(size_text, size))
    )


def _anchors(anchor: Anchors | None) -> Texts | None:
    if isinstance(anchor, Mapping):
        return [name if elo is None else f"{name}={elo}" for name, elo in anchor.items()]
    return anchor


def _paths(paths: Iterable[Path | Iterable[Path]]) -> list[str]:
    if any(isinstance(path, Samples) for path in paths):
        raise BadInput("samples are no records: give self_play an out= folder, and name that here")
    lists = [[path] if isinstance(path, str | os.PathLike) else path for path in paths]
    return [os.fspath(path) for some in lists for path in some]
