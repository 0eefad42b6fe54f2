"""Finds and calls the kinarow program."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

_POLL_SECONDS = 0.2


class Error(RuntimeError):
    """kinarow refused its input or failed. `exit_code` is 2 for the first and 1 for the second."""

    def __init__(self, message: str, exit_code: int = 1) -> None:
        super().__init__(message)
        self.exit_code = exit_code


@cache
def binary() -> str:
    """`KINAROW_BINARY`, or the program installed with this package, or one on the PATH."""
    try:
        files = metadata.files("kinarow") or []
    except metadata.PackageNotFoundError:
        files = []
    installed = (str(file.locate()) for file in files if file.name in ("kinarow", "kinarow.exe"))
    found = os.environ.get("KINAROW_BINARY") or next(installed, None) or shutil.which("kinarow")
    if not found:
        raise Error("cannot find the kinarow program: reinstall the package, or set KINAROW_BINARY")
    return os.path.abspath(found)


def call(
    arguments: Sequence[str],
    *,
    echo: bool = False,
    cwd: Path | None = None,
    stop: Callable[[], bool] | None = None,
) -> str:
    """Runs the program and returns its stdout.

    With `echo` its stderr is passed on as it comes. Its stdin is closed once `stop` returns true.
    """
    # Holding its stdin open lets `--stop-with-stdin` end it if this process dies.
    process = subprocess.Popen(
        [binary(), *arguments], stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE, cwd=cwd
    )
    assert process.stdin and process.stdout and process.stderr
    said = []
    with process, process.stdin as stdin, ThreadPoolExecutor(2) as threads:
        output = threads.submit(process.stdout.read)

        def watch() -> None:
            while stop and wait([output], _POLL_SECONDS).not_done:
                if stop():
                    stdin.close()

        threads.submit(watch)
        try:
            for line in process.stderr:
                said.append(line.decode(errors="replace"))
                if echo:
                    sys.stderr.write(said[-1])
        except KeyboardInterrupt:
            stdin.close()
            sys.stderr.write(process.stderr.read().decode(errors="replace"))
            raise
        process.wait()
    if process.returncode:
        message = "".join(said).split("error: ", 1)[-1].strip()
        raise Error(message or f"kinarow exited with {process.returncode}", max(process.returncode, 1))
    return output.result().decode()


def play(
    flags: Sequence[str],
    *,
    echo: bool = False,
    cwd: Path | None = None,
    stop: Callable[[], bool] | None = None,
) -> dict[str, Any]:
    """Runs `kinarow tournament`, and returns what `--json` prints."""
    ours = [flag for flag in ("--json", "--stop-with-stdin") if flag not in flags]
    result: dict[str, Any] = json.loads(call(["tournament", *flags, *ours], echo=echo, cwd=cwd, stop=stop))
    return result


def version() -> str:
    return call(["--version"]).strip()
