"""The `kinarow` command."""

import sys

from kinarow._calls import main

if __name__ == "__main__":
    sys.exit(main())
