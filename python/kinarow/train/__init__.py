"""The reference AlphaZero: `python -m kinarow.train`. It needs `pip install 'kinarow[train]'`.

It uses only kinarow's public API, so this folder can be copied and changed.
"""

try:
    from .model import agent
except ModuleNotFoundError as error:
    raise ImportError(f"kinarow.train needs {error.name}: pip install 'kinarow[train]'") from None

__all__ = ["agent"]
