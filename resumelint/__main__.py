"""`python -m resumelint`."""

import sys

from resumelint.cli import main

if __name__ == "__main__":
    sys.exit(main())
