"""Serves an agent over the Gomocup protocol."""

import os
import sys

from . import _calls, _native
from ._agents import Agent, batching


def serve(choose: Agent, *, name: str = "python") -> None:
    """Answers a manager on stdin and stdout with the moves of any agent, until it says to stop.

    Whatever the function or a library prints goes to stderr. An exception ends the process with
    its traceback, which loses that game. `name` is for managers that show one.
    """
    if isinstance(choose, str):
        if code := _calls.main(["engine", "--", choose]):
            sys.exit(code)
        return
    if sys.stdin.isatty():
        command = f"kinarow tournament --engine 'mine=python {sys.argv[0]}' --agents pattern"
        print(f"This agent waits for a manager. Press Ctrl-D, and try: {command}", file=sys.stderr)
    replies = os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(2, 1)
    sys.stdout.flush()
    sys.stdout = sys.stderr
    server = _native.Server(choose, batching(choose), name)
    for number, line in enumerate(sys.stdin.buffer):
        # This ends any unfinished line that the script has flushed. Managers skip a blank line, except that
        # c-gomoku-cli takes whatever comes first for the answer to ABOUT.
        if number == 0 and line.strip().upper() != b"ABOUT":
            replies.write("\n")
        if (reply := server.reply(line.decode(errors="replace"))) is None:
            break
        print(reply, end="", file=replies, flush=True)
