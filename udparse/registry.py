"""Plugins by name, from the entry points of installed packages."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib.metadata import EntryPoint, entry_points
from traceback import extract_tb
from typing import Any

from udparse.errors import UserError, unknown
from udparse.options import build

SCORERS, SELECTION, COMMANDS = "udparse.scorers", "udparse.selection", "udparse.commands"
READERS = "udparse.readers"
KINDS = {SCORERS: "scorer", SELECTION: "selection strategy", COMMANDS: "command", READERS: "reader"}
METHODS = {SCORERS: "score", SELECTION: "select", READERS: "read"}


def installed(group: str) -> list[EntryPoint]:
    return sorted(entry_points(group=group), key=lambda point: (point.name, package(point)))


def package(point: EntryPoint) -> str:
    return f"{point.dist.name} {point.dist.version}" if point.dist else point.module


def load(group: str, name: str) -> Any:
    points = entry_points(group=group)
    if name not in points.names:
        raise unknown(KINDS[group], name, points.names)
    point, *rivals = points.select(name=name)
    if rivals:
        packages = " and ".join(sorted(map(package, [point, *rivals])))
        raise UserError(
            f"{packages} each have a {KINDS[group]} '{name}'. Uninstall or rename all but one."
        )
    broken = f"The {KINDS[group]} '{name}' ({point.value}) is broken"
    try:
        plugin = point.load()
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
        return build(plugin, options, f"{name} option")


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
