"""Ctrl-C and SIGTERM, as one exception that no library takes for its own."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn


class Stopped(BaseException):
    """Its argument is the signal. Lightning would turn a `KeyboardInterrupt` into status 1."""


@contextmanager
def stopping() -> Iterator[None]:
    def stop(number: int, _frame: object) -> NoReturn:
        raise Stopped(number)

    before = {number: signal.signal(number, stop) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
