"""The same as `udparse predict`."""

import sys

from udparse.cli.main import main

if __name__ == "__main__":
    main(["predict", *sys.argv[1:]])
