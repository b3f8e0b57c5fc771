"""`udparse COMMAND key=value ...`: finds the command, and turns mistakes into messages.

A command is a function. Its parameters are its keys, and its docstring is its help. One that
takes `*arguments` reads the command line itself.
"""

import inspect
import io
import os
import signal
import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from typing import Any

from udparse import registry
from udparse.display import log_to_standard_error
from udparse.errors import UserError, unknown
from udparse.files import AS_TEXT
from udparse.options import build, parameters, parse_overrides
from udparse.signals import Stopped, stopping
from udparse.threads import collect_rarely

BUILT_IN = (
    "train",
    "predict",
    "suggest",
    "accept",
    "evaluate",
    "rank",
    "check",
    "convert",
    "view",
    "fetch",
    "plugins",
)
USAGE = """udparse: dependency parsers for languages with tiny treebanks

Usage: udparse COMMAND key=value ...
       udparse COMMAND --help

Try:   udparse train
"""


def main(arguments: Sequence[str] | None = None) -> None:
    collect_rarely()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(**AS_TEXT)
    log_to_standard_error()
    try:
        with stopping():
            run(*(sys.argv[1:] if arguments is None else arguments))
        sys.stdout.flush()
    except UserError as error:
        sys.exit(f"udparse: {error}")
    except BrokenPipeError:  # as in `udparse predict ... | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except OSError as error:
        sys.exit(f"udparse: {error.filename or 'error'}: {error.strerror or error}")
    except (Stopped, KeyboardInterrupt) as stop:
        print("udparse: interrupted.", file=sys.stderr)
        sys.exit(128 + (stop.args[0] if isinstance(stop, Stopped) else signal.SIGINT))


def run(name: str = "--help", *arguments: str) -> None:
    if name in ("--help", "-h", "help"):
        print(USAGE, "Commands:", *map(_summary, _names()), sep="\n")
    elif name == "--version":
        from importlib.metadata import version

        print(version("udparse"))
    elif {"--help", "-h"} & set(arguments):
        print(inspect.getdoc(_command(name)))
    else:
        command = _command(name)
        if any(p.kind is p.VAR_POSITIONAL for p in parameters(command).values()):
            command(*arguments)
        else:
            build(command, parse_overrides(arguments))


def _names() -> list[str]:
    added = (point.name for point in registry.installed(registry.COMMANDS))
    return list(dict.fromkeys([*BUILT_IN, *added]))


def _command(name: str) -> Callable[..., Any]:
    if name in BUILT_IN:
        return getattr(import_module(f"udparse.cli.{name}"), name)
    if name not in _names():
        raise unknown("command", name, _names())
    return registry.load(registry.COMMANDS, name)


def _summary(name: str) -> str:
    try:
        description = inspect.getdoc(_command(name)) or ""
    except UserError as error:
        description = str(error)
    return f"  {name:<12}" + description.partition("\n")[0]
