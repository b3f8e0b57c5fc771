"""Plugins by name, from the entry points of installed packages."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib.metadata import EntryPoint, entry_points
from traceback import extract_tb
from typing import Any

from udparse.errors import UserError, unknown
from udparse.options import build

SCORERS, SELECTION, COMMANDS = "udparse.scorers", "udparse.selection", "udparse.commands"
KINDS = {SCORERS: "scorer", SELECTION: "selection strategy", COMMANDS: "command"}
METHODS = {SCORERS: "score", SELECTION: "select"}


def installed(group: str) -> dict[str, EntryPoint]:
    return {point.name: point for point in entry_points(group=group)}


def load(group: str, name: str) -> Any:
    points = installed(group)
    if name not in points:
        raise unknown(KINDS[group], name, points)
    broken = f"The {KINDS[group]} '{name}' ({points[name].value}) is broken"
    try:
        plugin = points[name].load()
    except (Exception, SystemExit) as error:
        raise UserError(f"{broken}: {error!r}") from error
    if not callable(plugin):
        raise UserError(f"{broken}: it is neither a class nor a function.")
    if isinstance(plugin, type) and group in METHODS and not hasattr(plugin, METHODS[group]):
        raise UserError(f"{broken}: it has no method {METHODS[group]}().")
    return plugin


def create(group: str, name: str, options: Mapping[str, Any]) -> Any:
    """The plugin, made with the user's options."""
    plugin = load(group, name)
    with blaming(group, name):
        return build(plugin, options, f"option of {name}")


@contextmanager
def blaming(group: str, name: str) -> Iterator[None]:
    """Whatever goes wrong in the block becomes a `UserError` that names the plugin."""
    culprit = f"The {KINDS[group]} '{name}'"
    try:
        yield
    except UserError as error:
        if name in str(error).replace("'", " ").split():
            raise
        raise UserError(f"{culprit}: {error}") from error
    except (Exception, SystemExit) as error:
        frame = extract_tb(error.__traceback__)[-1]
        raise UserError(
            f"{culprit} failed at {frame.filename}:{frame.lineno}: {error!r}"
        ) from error
