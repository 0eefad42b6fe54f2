"""Plays a tournament as shards on a Dask cluster. Scheduling and retries are Dask's job."""

from __future__ import annotations

import hashlib
import io
import json
import pickle
import shutil
import sys
import tempfile
import zipfile
from collections.abc import Callable, Mapping
from concurrent.futures import CancelledError
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import _calls, _native
from ._agents import InMemory
from ._error import BadInput, Error

if TYPE_CHECKING:
    from distributed import Client

_HOW_TO_RUN = ("force", "quiet", "json", "threads")
_SHARDS_PER_THREAD = 4
_THREADS_IF_UNKNOWN = 64


@dataclass(frozen=True)
class Plan:
    """All that a worker needs, so that it shares no files with the client."""

    version: str
    seed: int
    config: str
    books: dict[str, str]
    shards: int
    threads: int


def play_shard(plan: Plan, agents: bytes, index: int) -> bytes:
    """Runs on a worker, with its own copy of the agents, and returns the shard's folder as a ZIP."""
    _check_version(plan, "a worker", _version())
    with tempfile.TemporaryDirectory(prefix="kinarow-") as scratch:
        folder = Path(scratch)
        for name, text in {**plan.books, "plan.toml": plan.config}.items():
            (folder / name).write_bytes(text.encode())
        keywords = {"config": folder / "plan.toml", "out": folder / "shard", "threads": plan.threads}
        console = _calls.Console(echo=False, should_stop=_cancellation())
        _calls.run(
            "tournament", {**keywords, "shard": f"{index}/{plan.shards}"}, pickle.loads(agents), console
        )
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for path in (folder / "shard").rglob("*"):
                if path.suffix not in (".svg", ".png", ".html"):
                    archive.write(path, path.relative_to(folder / "shard"))
        return packed.getvalue()


def _cancellation() -> Callable[[], bool]:
    """Tells whether the calling task is cancelled. Dask only marks it so, and lets its thread run on."""
    from distributed import get_worker

    worker = get_worker()
    task = worker.state.tasks[worker.get_current_task()]
    return lambda: task.state == "cancelled"


def play(keywords: Mapping[str, Any], agents: InMemory, client: Client, shards: int | None) -> Path:
    """Plays the shards that are not done yet, merges them, and returns the run's folder."""
    if shards is not None and shards < 1:
        raise BadInput(f"{shards} shards are too few: use 1 or more")
    if keywords.get("shard") is not None:
        raise BadInput(_native.spelled("a cluster plays every shard: leave out ⟨shard⟩"))
    pickled = _pickled(agents)
    # An iterator could be read only once.
    keywords = json.loads(_calls.as_json(keywords))

    def dry_run(*, echo: bool = False, **changes: object) -> dict[str, Any]:
        return _calls.run(
            "tournament", {**keywords, **changes, "dry_run": True}, agents, _calls.Console(echo=echo)
        )

    try:
        asked, refusal = dry_run(), None
    except Error as error:
        # It refuses a folder that holds a run, though that may be only a merge that was cut off.
        asked, refusal = {**dry_run(force=True), "force": False}, error
    if "\nsprt = " in asked["config"].partition("\n[")[0]:
        raise BadInput("a test must see its games in order, so it cannot be sharded: play it on one machine")
    out = Path(asked["out"] or _default_folder(keywords))
    work = out.absolute() / "shards"
    saved = Plan(**json.loads((work / "plan.json").read_bytes())) if (work / "plan.json").exists() else None
    merging = (work / "merging").exists() and (out / "INCOMPLETE").exists()
    if refusal and not merging:
        raise refusal
    if (out / "run.toml").exists() and not (asked["force"] or merging):
        raise BadInput(
            _native.spelled(
                f"{out} already holds a run: choose another ⟨out⟩, or add ⟨force=true⟩ to replace it"
            )
        )
    shards = shards or (saved.shards if saved else _SHARDS_PER_THREAD * _expected_threads(client))
    seed = saved.seed if saved and asked["seed_is_drawn"] else asked["seed"]
    resolved = dry_run(echo=True, force=True, shard=f"1/{shards}", seed=seed)
    plan = Plan(_version(), seed, resolved["config"], resolved["books"], shards, asked["threads"] or 1)
    for worker, version in client.run(_version).items():
        _check_version(plan, f"the worker at {worker}", version)
    _claim(work, plan, saved, force=asked["force"])

    _collect(client, plan, pickled, work, quiet=asked["quiet"])
    (work / "merging").touch()
    folders = [work / str(index) for index in range(1, shards + 1)]
    _calls.run("merge", {"shards": folders, "out": out, "force": True})
    shutil.rmtree(work)
    return out


def _default_folder(keywords: Mapping[str, Any]) -> str:
    """Named after what is to be played, so that the command finds its shards again."""
    played = {key: value for key, value in keywords.items() if key not in _HOW_TO_RUN}
    return f"results/cluster-{hashlib.sha256(repr(played).encode()).hexdigest()[:10]}"


def _pickled(agents: InMemory) -> bytes:
    from distributed.protocol.pickle import dumps

    try:
        pickled: bytes = dumps(agents)
    except Exception as error:
        remedy = "have it load its model or open its connection at its first move"
        raise BadInput(
            f"an agent cannot be pickled, so it cannot travel to the workers ({error}): {remedy}"
        ) from error
    return pickled


def _expected_threads(client: Client) -> int:
    """A cluster's workers may still be in a queue, and an adaptive one asks for none until it has tasks."""
    threads = list(client.nthreads().values())
    requested = len(getattr(client.cluster, "plan", ()))
    if not threads:
        return max(requested, _THREADS_IF_UNKNOWN)
    return max(sum(threads), requested * min(threads))


def _version() -> str:
    return f"kinarow {_native.VERSION}"


def _check_version(plan: Plan, worker: str, version: str) -> None:
    if version != plan.version:
        raise BadInput(f"{worker} has {version}, and this machine {plan.version}: install one version on all")


def _claim(work: Path, plan: Plan, saved: Plan | None, *, force: bool) -> None:
    """Keeps the shards of the same plan, and refuses to mix in any other's."""
    if saved and replace(saved, threads=plan.threads) == plan:
        return
    if saved and force:
        shutil.rmtree(work)
    elif work.exists() and any(path.name != "plan.part" for path in work.iterdir()):
        remedy = "repeat their command, add ⟨force=true⟩" if saved else "move that folder"
        raise BadInput(
            _native.spelled(f"{work} holds other shards or files: {remedy}, or choose another ⟨out⟩")
        )
    work.mkdir(parents=True, exist_ok=True)
    (work / "plan.part").write_text(json.dumps(asdict(plan)))
    (work / "plan.part").replace(work / "plan.json")


def _collect(client: Client, plan: Plan, agents: bytes, work: Path, *, quiet: bool) -> None:
    from distributed import KilledWorker, as_completed

    missing = [index for index in range(1, plan.shards + 1) if not (work / str(index)).is_dir()]
    # As tasks of their own these are sent once, however large the book or the models.
    shared = [client.submit(_same, part, pure=False) for part in (plan, agents)]
    pending = {client.submit(play_shard, *shared, index, pure=False): index for index in missing}

    def show_progress() -> None:
        if not quiet:
            end = "\r" if pending and sys.stderr.isatty() else "\n"
            print(
                f"{plan.shards - len(pending)} of {plan.shards} shards done, seed {plan.seed}",
                end=end,
                file=sys.stderr,
                flush=True,
            )

    show_progress()
    try:
        for future in as_completed(list(pending), loop=client.loop):
            index = pending.pop(future)
            try:
                packed = future.result()
            except (Error, KilledWorker) as error:
                raise Error(
                    f"shard {index}/{plan.shards} failed: {error}\nThe same command continues."
                ) from error.__cause__
            except CancelledError:
                raise Error(
                    f"shard {index}/{plan.shards} was cancelled, as happens when a cluster is closed or "
                    "restarted.\nThe same command continues."
                ) from None
            zipfile.ZipFile(io.BytesIO(packed)).extractall(work / f"{index}.part")
            (work / f"{index}.part").replace(work / str(index))
            future.release()
            show_progress()
    finally:
        if client.status == "running":
            client.cancel(list(pending))


def _same(part: object) -> object:
    return part
