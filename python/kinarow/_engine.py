"""Serves an agent over the Gomocup protocol."""

import io
import os
import sys

from . import _calls, _native
from ._agents import Agent, batching, is_file, trace
from ._connectx import agent_in
from ._files import served_by_file


def serve(choose: Agent, *, name: str = "python") -> None:
    """Answers a manager on stdin and stdout with the moves of any agent, until it says to stop.

    Whatever the function or a library prints goes to stderr. An exception ends the process with
    its traceback, which loses that game. `name` is for managers that show one.
    """
    if (served := served_by_file.get()) is not None:
        served.append(choose)
        return
    if isinstance(choose, str) and not is_file(choose):
        if code := _calls.main(["engine", "--", choose]):
            sys.exit(code)
        return
    if sys.stdin.isatty():
        command = f"kinarow tournament --engine 'mine=python {sys.argv[0]}' --agents pattern"
        print(f"This agent waits for a manager. Press Ctrl-D, and try: {command}", file=sys.stderr)
    commands, replies = _take_pipes()
    try:
        agent = choose if callable(choose) else agent_in(choose)
    except Exception as error:
        sys.exit(trace(error))
    server = _native.Server(agent, batching(agent), name)
    for number, line in enumerate(commands):
        # This ends any unfinished line that the script has flushed. Managers skip a blank line, except that
        # c-gomoku-cli takes whatever comes first for the answer to ABOUT.
        if number == 0 and line.strip().upper() != b"ABOUT":
            replies.write("\n")
        if (reply := server.reply(line.decode(errors="replace"))) is None:
            break
        print(reply, end="", file=replies, flush=True)


def _take_pipes() -> tuple[io.BufferedReader, io.TextIOWrapper]:
    """Takes stdin and stdout for the protocol, out of the reach of an agent's `input` and `print`."""
    commands, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "w", encoding="utf-8")
    with open(os.devnull) as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    sys.stdout.flush()
    sys.stdout = sys.stderr
    return commands, replies
