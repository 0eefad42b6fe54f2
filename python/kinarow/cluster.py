"""Plays a tournament as shards on a Dask cluster.

    python -m kinarow.cluster [--scheduler ADDRESS | --workers N] --shards N -- TOURNAMENT-FLAGS

Finished shards are kept, so the same command continues after an interruption.
"""

from __future__ import annotations

import argparse
import json
import sys
from contextlib import ExitStack
from typing import TYPE_CHECKING

from . import _calls, _native, _shards
from ._error import BadInput, Error

if TYPE_CHECKING:
    from distributed import Client

__all__: list[str] = []


def _connect(stack: ExitStack, scheduler: str | None, workers: int | None) -> Client:
    try:
        from distributed import Client, LocalCluster
    except ImportError:
        raise BadInput("this needs Dask: pip install 'kinarow[dask]'") from None
    if scheduler:
        try:
            client: Client = stack.enter_context(Client(scheduler))
            return client
        except (OSError, ValueError) as error:
            raise BadInput(f"cannot reach a scheduler at {scheduler} ({error}): check the address") from None
    # Dask's defaults would listen on every interface for the dashboard.
    cluster = LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        protocol="tcp://",
        processes=True,
        scheduler_port=0,
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    )
    client = stack.enter_context(Client(stack.enter_context(cluster)))
    return client


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 1 up")
    return int(text)


def _main() -> int:
    parser = argparse.ArgumentParser(
        prog="python -m kinarow.cluster", description="Plays a tournament as shards on a Dask cluster."
    )
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--scheduler", metavar="ADDRESS", help="a running Dask scheduler")
    where.add_argument("--workers", type=_positive, metavar="N", help="local workers (default: one a core)")
    parser.add_argument("--shards", type=_positive, metavar="N", help="default: four for each worker thread")
    parser.add_argument("flags", nargs="*", metavar="-- FLAG", help="the flags of kinarow tournament")
    arguments = parser.parse_args()
    try:
        if {"--dry-run", "--help", "-h"} & set(arguments.flags):
            return _calls.main(["tournament", *arguments.flags])
        keywords = json.loads(_native.read_flags(arguments.flags))
        with ExitStack() as stack:
            client = _connect(stack, arguments.scheduler, arguments.workers)
            out = _shards.play(keywords, {}, client, arguments.shards)
    except (Error, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return error.exit_code if isinstance(error, Error) else 1
    except KeyboardInterrupt:
        print("\nInterrupted. The same command continues from the finished shards.", file=sys.stderr)
        return 130
    style = [f"--{switch}" for switch in ("json", "quiet") if keywords.get(switch)]
    return _calls.main(["report", *style, "--", str(out)])


if __name__ == "__main__":
    sys.exit(_main())
