"""Trains a network from nothing by self-play, and rates it as it goes. The same command continues it."""

from __future__ import annotations

import argparse
import os
import secrets
import shlex
import signal
import sys
import threading
from pathlib import Path

import torch
from torch import distributed

import kinarow

from .model import Model, agent, read_tensors, usual_device
from .recipe import Recipe


def read_flags() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m kinarow.train", description=__doc__)
    parser.add_argument("--size", help="such as 15 or 6x7 (default: 15, or 6x7 with gravity)")
    parser.add_argument("--k", type=int, help="stones in a winning line (default: 5, or 4 with gravity)")
    parser.add_argument("--rule", help="freestyle (the default), standard, renju, caro or gravity")
    parser.add_argument("--minutes", type=float, default=5, help="the total across restarts (default: 5)")
    parser.add_argument("--seed", type=int, help="default: drawn at random")
    parser.add_argument("--threads", type=int, help="for each process (default: all its cores)")
    parser.add_argument("--out", type=Path, default=Path("results/train"), help="default: results/train")
    parser.add_argument(
        "--zero", action="store_true", help="know only the rules: no tactics or threat planes"
    )
    parser.add_argument(
        "--set", action="append", default=[], metavar="NAME=VALUE", help="a setting of recipe.json"
    )
    parser.add_argument("--serve", action="store_true", help="play the weights in --out as a Gomocup engine")
    parser.add_argument("--sims", type=int, help="for each move of --serve (default: 32)")
    flags = parser.parse_args()
    if not 0 < flags.minutes <= 1e6:
        parser.error("--minutes must be over 0, and at most a million")
    if flags.threads is not None and not 1 <= flags.threads <= 1024:
        parser.error("--threads must be from 1 to 1,024")
    if flags.seed is not None and not 0 <= flags.seed < 2**63:
        parser.error("--seed must not be negative, and must fit in 63 bits")
    if flags.sims is not None and not flags.serve:
        parser.error(f"--sims is for --serve: to train with so many, give --set sims={flags.sims}")
    return flags


def new_model(flags: argparse.Namespace, threads: int, processes: int) -> Model:
    if flags.out.exists() and (not flags.out.is_dir() or any(flags.out.glob("[!.]*"))):
        raise kinarow.Error(
            f"{flags.out} is in use, and holds no training to continue: choose another --out", 2
        )
    seed = [secrets.randbelow(2**31) if flags.seed is None else flags.seed]
    if processes > 1:
        # This also keeps the first process from writing before the others have looked.
        distributed.barrier()
        distributed.broadcast_object_list(seed)
    game = kinarow.Game(flags.size, flags.k, flags.rule)
    gpus = processes if torch.cuda.is_available() else 0
    recipe = Recipe.fitted(game, flags.zero, seed[0], flags.minutes, threads * processes, gpus).changed(
        flags.set
    )
    torch.manual_seed(recipe.seed)
    model = Model(recipe)
    # A bad setting of the search is refused before anything is written.
    kinarow.SelfPlay(model.player(), **recipe.board, fast_sims=recipe.fast_sims or None).close()
    return model


def check_is_the_same(recipe: Recipe, flags: argparse.Namespace) -> None:
    """A flag that is left out takes the folder's setting, but none may contradict it."""
    board = recipe.board
    game = kinarow.Game(flags.size or board["size"], flags.k or recipe.k, flags.rule or recipe.rule)
    asked = recipe.changed(["tactics=false", "threats=false"] * flags.zero + flags.set)
    is_on_board = (game.rows, game.cols, game.k, game.rule) == (
        recipe.rows,
        recipe.cols,
        recipe.k,
        recipe.rule,
    )
    if not is_on_board or asked != recipe or flags.seed not in (None, recipe.seed):
        raise kinarow.Error(
            f"{flags.out} holds a training on {board['size']} k={recipe.k} {recipe.rule} with other "
            "settings, which its recipe.json lists: give those to continue it, or choose another --out",
            2,
        )


def stop_on_signals() -> threading.Event:
    """The first Ctrl-C lets the round end, and a second ends the process."""
    stop = threading.Event()

    def handle(*_: object) -> None:
        stop.set()
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, handle)
    return stop


def train(flags: argparse.Namespace) -> int:
    # An engine starts a second sooner without pandas and Matplotlib.
    from .folder import STATE
    from .loop import Training

    device = usual_device()
    processes = int(os.environ.get("WORLD_SIZE", 1))
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    threads = flags.threads or max(1, cores // int(os.environ.get("LOCAL_WORLD_SIZE", 1)))
    # Half of them play, and half learn.
    torch.set_num_threads(max(1, threads // 2))
    if device.type == "cuda":
        torch.cuda.set_device(device)
    if processes > 1:
        distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
    state = read_tensors(flags.out / STATE) if (flags.out / STATE).exists() else None
    model = (Model.of(state["weights"]) if state else new_model(flags, threads, processes)).on(device)
    recipe = model.recipe
    check_is_the_same(recipe, flags)
    stop = stop_on_signals()
    training = Training(model, state, flags.out, flags.minutes, threads)
    say = print if training.rank == 0 else lambda *_: None
    where = torch.cuda.get_device_name(device) if device.type == "cuda" else "the CPU"
    say(
        f"{'Continuing' if state else 'Training'} {recipe.board['size']} k={recipe.k} {recipe.rule} "
        f"up to minute {flags.minutes:g}, seed {recipe.seed}\n"
        f"Device: {where}, threads: {threads}, processes: {processes}\n"
        f"Blocks: {recipe.blocks}, channels: {recipe.channels}, simulations: {recipe.sims}\n"
    )
    is_done = training.run(stop)
    if processes > 1:
        distributed.destroy_process_group()
    if not is_done:
        say("\nStopped, and saved. The same command continues.")
        return 130
    engine = "net=" + shlex.join(["python", "-m", "kinarow.train", "--serve", "--out", str(flags.out)])
    board = " ".join(f"--{name} {value}" for name, value in recipe.board.items())
    say(f"\nThe curves are in {flags.out / 'training.svg'}. --minutes is the total: raise it to go on.")
    say("To play it:")
    say(f"kinarow play {board} --engine {shlex.quote(engine)}")
    return 0


def main() -> int:
    flags = read_flags()
    try:
        if not flags.serve:
            return train(flags)
        torch.set_num_threads(flags.threads or 1)
        kinarow.serve(agent(flags.out, 32 if flags.sims is None else flags.sims), name="kinarow.train")
    except (kinarow.Error, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return error.exit_code if isinstance(error, kinarow.Error) else 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
