"""What kinarow raises."""


class Error(RuntimeError):
    """kinarow refused its input or failed. `exit_code` is 2 for the first and 1 for the second.

    An agent raises it for an outage that is not its fault: the run stops, and the game is not scored.
    """

    __module__ = "kinarow"

    def __init__(self, message: str = "", exit_code: int = 1) -> None:
        super().__init__(message)
        self.exit_code = exit_code


class BadInput(Error, ValueError):
    """kinarow refused its input. Inside an agent this is the agent's own mistake, and no outage."""

    def __init__(self, message: str) -> None:
        super().__init__(message, 2)
