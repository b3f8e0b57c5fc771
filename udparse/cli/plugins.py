"""`udparse plugins`."""

import inspect
from importlib.metadata import EntryPoint
from typing import Any, Literal

from udparse import registry
from udparse.cli.main import BUILT_IN
from udparse.display import print_json, print_table
from udparse.errors import UserError
from udparse.options import VARIADIC, parameters


def plugins(format: Literal["table", "json"] = "table") -> None:
    """List the installed selection strategies, scorers, readers and commands, with their options.

    A plugin that is broken, or whose name is taken, is listed with its error.

    Keys:
      format=  table (default) or json

    Examples:
      udparse plugins
      udparse plugins format=json
    """
    found = {
        group: list(map(_described, registry.installed(group)))
        for group in (registry.SELECTION, registry.SCORERS, registry.READERS, registry.COMMANDS)
    }
    if format == "json":
        print_json({group.removeprefix("udparse."): rows for group, rows in found.items()})
        return
    for group, rows in filter(lambda item: item[1], found.items()):
        print_table([_row(registry.KINDS[group], plugin) for plugin in rows])
        print()


def _described(point: EntryPoint) -> dict[str, Any]:
    row: dict[str, Any] = {"name": point.name, "package": registry.package(point)}
    try:
        if point.group == registry.COMMANDS and point.name in BUILT_IN:
            raise UserError(f"It never runs: udparse has its own '{point.name}'. Rename it.")
        plugin = registry.load(point.group, point.name)
        with registry.blaming(point.group, point.name):
            options = {name: _default(p) for name, p in parameters(plugin).items()}
    except UserError as error:
        return row | {"summary": "", "options": {}, "error": str(error)}
    summary = (inspect.getdoc(plugin) or "").partition("\n")[0]
    return row | {"summary": summary, "options": options, "error": None}


def _default(parameter: inspect.Parameter) -> str | None:
    """As it would be typed. `???` is Hydra's mark for a value that must be given."""
    value = parameter.default
    if parameter.kind in VARIADIC or value is None:
        return None
    if value is parameter.empty:
        return "???"
    if isinstance(value, list | tuple):
        return f"[{','.join(map(str, value))}]"
    return str(value).lower() if type(value) is bool else str(value)


def _row(kind: str, plugin: dict[str, Any]) -> dict[str, Any]:
    options = (k if v is None else f"{k}={v}" for k, v in plugin["options"].items())
    return {
        kind: plugin["name"],
        "package": plugin["package"],
        "options": " ".join(options),
        "summary": plugin["error"] or plugin["summary"],
    }
