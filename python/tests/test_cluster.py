"""A real Dask scheduler and two worker processes, on loopback."""

import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
from distributed import Future

import kinarow
import kinarow._shards
from kinarow.cluster import _connect

RUN = {"size": 15, "agents": "pattern,minimax", "games": 400, "seed": 1, "openings": "book.txt"}


@pytest.fixture
def client():
    with ExitStack() as stack:
        yield _connect(stack, None, 2)


def wait_for(find):
    deadline = time.monotonic() + 60
    while not (found := find()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return found


def busy(workers):
    """The workers that are playing a shard."""

    def is_busy(worker):
        with suppress(psutil.Error):
            return any(file.path.endswith("/shard/.lock") for file in worker.open_files())

    return list(filter(is_busy, workers))


def assert_same(one, other):
    for name in ("games.csv", "winrates.csv", "boards.csv", "ratings.csv"):
        assert (Path(one) / name).read_bytes() == (Path(other) / name).read_bytes(), name


def test_a_worker_killed_in_mid_shard_changes_no_byte(client):
    Path("book.txt").write_text("h8\nh8h9\nh8i9\nc3d4e3\n")
    workers = workers_of(client)
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(kinarow.tournament, **RUN, client=client, shards=5, out="cluster")
        wait_for(lambda: busy(workers))[0].kill()
        run = running.result()
    assert_same(run.folder, kinarow.tournament(**RUN).folder)
    assert (run.folder / "report.html").exists() and not (run.folder / "shards").exists()


def test_agents_in_memory_travel_to_the_workers(client):
    lock, bias = threading.Lock(), 3
    agents = {
        "function": lambda position: position.rng.choice(position.legal[:bias]),
        "batched": kinarow.batched(lambda batch: batch.legal.argmax(1)),
        "base": "pattern",
    }
    run = {"size": 7, "games": 40, "seed": 1}
    assert_same(kinarow.tournament(agents, client=client, shards=3, **run), kinarow.tournament(agents, **run))
    with pytest.raises(kinarow.Error, match="cannot be pickled"):
        kinarow.tournament([lambda position: lock, "random"], client=client)


ENDLESS = {"size": 15, "games": "1000M", "no_games": True, "shards": 2, "out": "run"}


def workers_of(client):
    return [psutil.Process(pid) for pid in client.run(os.getpid).values()]


def test_a_cancelled_shard_is_an_error_and_the_others_stop(client):
    workers = workers_of(client)
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(kinarow.tournament, **ENDLESS, client=client)
        wait_for(lambda: busy(workers))
        key = next(key for key in list(client.futures) if key.startswith("play_shard"))
        client.cancel(Future(key, client))
        with pytest.raises(kinarow.Error, match=r"shard \d/2 was cancelled"):
            running.result()
    wait_for(lambda: not busy(workers))


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_a_client_that_is_interrupted_or_killed_stops_its_shards(client, ending):
    workers = workers_of(client)
    command = [sys.executable, "-m", "kinarow.cluster", f"--scheduler={client.scheduler.address}", "--"]
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with subprocess.Popen([*command, "--size=15", "--games=1000M", "--no-games"]) as other:
        wait_for(lambda: busy(workers))
        other.send_signal(ending)
    wait_for(lambda: not busy(workers))


def test_a_cluster_with_no_worker_yet_gets_shards_for_many():
    with ExitStack() as stack, ThreadPoolExecutor(1) as pool:
        client = _connect(stack, None, 0)
        running = pool.submit(kinarow.tournament, games="1M", client=client, out="run")
        try:
            wait_for(lambda: sum(key.startswith("play_shard") for key in list(client.futures)) == 256)
        finally:
            client.close()
        with pytest.raises(kinarow.Error, match=r"shard \d+/256 was cancelled"):
            running.result()


def test_the_same_command_continues_from_the_finished_shards():
    command = [sys.executable, "-m", "kinarow.cluster", "--workers=2", "--shards=12", "--"]
    command += ["--size=15", "--agents=pattern,minimax", "--games=500"]
    # A shell's background job ignores Ctrl-C, and hands that down to its children.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    first = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
    kept = wait_for(lambda: next(Path().glob("results/*/shards/?"), None))
    first.send_signal(signal.SIGINT)
    assert "The same command continues" in first.communicate()[1] and first.returncode == 130
    second = subprocess.run(command, capture_output=True, text=True, check=True)
    assert not second.stderr.startswith("0 of 12") and "12 of 12 shards done" in second.stderr
    assert "500 games" in second.stdout
    out = kept.parents[1]
    assert_same(out, kinarow.tournament(config=out / "run.toml").folder)


def test_a_merge_that_was_cut_off_is_made_again_from_the_shards(client, monkeypatch):
    run = {"size": 3, "games": 40, "seed": 1, "client": client, "shards": 2, "out": "run"}

    def cut_off(_):
        Path("run/INCOMPLETE").touch()
        Path("run/games.csv").write_text("")
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(kinarow._shards, "shutil", SimpleNamespace(rmtree=cut_off))
        kinarow.tournament(**run)
    with pytest.raises(kinarow.Error, match="holds other shards"):
        kinarow.tournament(**{**run, "seed": 2})
    assert_same(kinarow.tournament(**run).folder, kinarow.tournament(size=3, games=40, seed=1).folder)
    with pytest.raises(kinarow.Error, match="already holds a run"):
        kinarow.tournament(**run)


def test_force_and_threads_find_the_same_folder_and_an_iterator_is_read_once(client):
    run = {"agents": "random", "size": 4, "games": 4, "seed": 1, "client": client, "shards": 2}
    first = kinarow.tournament(**run, k=iter([3, 4]))
    assert list(first.boards.k) == [3, 4]
    assert kinarow.tournament(**run, k=[3, 4], force=True, threads=2, quiet=True).folder == first.folder
    with pytest.raises(kinarow.Error, match="leave out shard"):
        kinarow.tournament(**run, shard="1/2")


def test_another_version_a_test_or_other_shards_are_refused(client):
    with pytest.raises(kinarow.Error, match="cannot be sharded"):
        kinarow.tournament(agents="pattern,random", sprt=(0, 10), client=client)
    Path("run/shards").mkdir(parents=True)
    Path("run/shards/notes.txt").write_text("mine")
    with pytest.raises(kinarow.Error, match="holds other"):
        kinarow.tournament(size=3, out="run", force=True, client=client)

    client.run(exec, "import kinarow; kinarow._native.VERSION = '0.0.0'")
    with pytest.raises(kinarow.Error, match=r"has kinarow 0\.0\.0"):
        kinarow.tournament(size=3, client=client)
