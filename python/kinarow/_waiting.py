"""Runs the answers of `async` agents."""

from __future__ import annotations

import asyncio
import os
import threading
from collections.abc import Awaitable
from concurrent import futures

from ._error import BadInput

_THREAD = "kinarow-agents"
_POLL_SECONDS = 0.1
_LOCK = threading.Lock()
_LOOPS: dict[int, asyncio.AbstractEventLoop] = {}


def _loop() -> asyncio.AbstractEventLoop:
    """One loop for the life of each process, since a model's client stays bound to its first loop."""
    with _LOCK:
        if os.getpid() not in _LOOPS:
            loop = _LOOPS[os.getpid()] = asyncio.new_event_loop()
            threading.Thread(target=loop.run_forever, name=_THREAD, daemon=True).start()
        return _LOOPS[os.getpid()]


async def _outcome(answer: Awaitable[object]) -> tuple[object, BaseException | None]:
    try:
        return await answer, None
    except asyncio.CancelledError:
        raise
    except BaseException as error:
        # Raised, some would end the loop, and others lose their traceback.
        return None, error


class Pending:
    """An answer on its way."""

    def __init__(self, answer: Awaitable[object]) -> None:
        if threading.current_thread().name == _THREAD:
            raise BadInput("an async agent cannot wait for another this way: await it on game.position")
        self._future = asyncio.run_coroutine_threadsafe(_outcome(answer), _loop())

    def wait(self) -> bool:
        """Waits a moment, and says whether it has come."""
        return bool(futures.wait([self._future], _POLL_SECONDS).done) or self._future.cancelled()

    def cancel(self) -> None:
        self._future.cancel()

    def result(self) -> object:
        try:
            answer, error = self._future.result()
        finally:
            self.cancel()
        if error:
            raise error
        return answer
