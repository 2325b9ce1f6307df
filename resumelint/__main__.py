"""`python -m resumelint`."""

import os
import sys

if __name__ == "__main__":
    # Python puts the working directory first on the path, where the user's `yaml.py` would be run in place of PyYAML.
    if sys.path[0] == os.getcwd() != os.path.dirname(os.path.dirname(__file__)):
        del sys.path[0]
    from resumelint.cli.command import main

    sys.exit(main())
