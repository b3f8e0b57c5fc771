"""Plugins by name, from the entry points of installed packages."""

from collections.abc import Mapping
from importlib.metadata import EntryPoint, entry_points
from typing import Any

from udparse.errors import UserError, unknown
from udparse.options import build

SCORERS, SELECTION, COMMANDS = "udparse.scorers", "udparse.selection", "udparse.commands"
KINDS = {SCORERS: "scorer", SELECTION: "selection strategy", COMMANDS: "command"}


def installed(group: str) -> dict[str, EntryPoint]:
    return {point.name: point for point in entry_points(group=group)}


def load(group: str, name: str) -> Any:
    points = installed(group)
    if name not in points:
        raise unknown(KINDS[group], name, points)
    try:
        return points[name].load()
    except Exception as error:
        raise UserError(
            f"The {KINDS[group]} '{name}' ({points[name].value}) is broken: {error!r}"
        ) from error


def create(group: str, name: str, options: Mapping[str, Any]) -> Any:
    """The plugin, made with the user's options."""
    return build(load(group, name), options, f"option of {name}")
