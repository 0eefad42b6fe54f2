"""Threads in which the native module calls Python.

At exit, Python kills a daemon thread where it stands, and if that is inside such a call the process aborts.
So those threads are first made to leave.
"""

import atexit
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

_EXIT_WAIT_SECONDS = 3
_inside: list[threading.Thread] = []
_exiting = threading.Event()


def interrupt(idents: Iterable[int], exception: type[BaseException] = KeyboardInterrupt) -> None:
    """Raises an exception in these threads, as soon as each runs Python code."""
    import ctypes

    for ident in set(idents):
        ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(ident), ctypes.py_object(exception))


@contextmanager
def calling_back() -> Iterator[None]:
    """For the time of a native call that calls Python."""
    thread = threading.current_thread()
    _inside.append(thread)
    try:
        if _exiting.is_set() and thread is not threading.main_thread():
            raise SystemExit
        yield
    finally:
        _inside.remove(thread)


@atexit.register
def _end_daemons() -> None:
    _exiting.set()
    # A thread that is not alive belongs to the process that this one was forked from.
    threads = [thread for thread in _inside.copy() if thread.is_alive()]
    if threads:
        interrupt((thread.ident or 0 for thread in threads), SystemExit)
    deadline = time.monotonic() + _EXIT_WAIT_SECONDS
    while any(thread.is_alive() and thread in _inside for thread in threads) and time.monotonic() < deadline:
        time.sleep(0.01)
