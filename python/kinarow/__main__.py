"""The `kinarow` command."""

import sys

from kinarow._program import main

if __name__ == "__main__":
    sys.exit(main())
