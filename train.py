"""The same as `udparse train`."""

import sys

from udparse.cli.main import main

if __name__ == "__main__":
    main(["train", *sys.argv[1:]])
