"""The Python API as a process to time: python -m benchmarks.api MODEL TEXT"""

import sys
from pathlib import Path

import udparse

if __name__ == "__main__":
    udparse.load(sys.argv[1]).parse(Path(sys.argv[2]).read_text(encoding="utf-8"))
