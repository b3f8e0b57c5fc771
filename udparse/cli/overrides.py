"""From `udparse train`'s arguments as typed to overrides that Hydra's grammar accepts."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from hydra.core.override_parser.types import Quote, QuotedString

from udparse.options import QUOTED, flatten, names_a_file, split_list, split_override, unquote
from udparse.runs.settings import Settings

PATHS = ("target", "dev", "test", "out", "init", "base", "pretrained")
LISTS = ("supplements", "pool", "exclude", "columns", "related", "dictionary", "encoding", "text")
PLUGINS = ("scorer", "selection")
OPEN = ("trainer.", "callbacks.")  # `conf/` cannot list their keys
HYDRA_SYNTAX = re.compile(r"null|(choice|range)\(.*\)|\[?.*\{\s*(corpus|weight|cap)\s*:.*")
# In a list that has `{corpus:...}` entries, a name that is not quoted yet.
BARE_CORPUS = re.compile(
    r"""([{,]\s*corpus\s*:\s*|[\[,]\s*(?![^{}]*\}))([^'"{}\[\],\s][^{}\[\],]*)"""
)
# `${seed}` is an interpolation; any other `${` is part of a name.
LITERAL_DOLLAR = re.compile(rf"(\\*)\$\{{(?!(?:{'|'.join(Settings.model_fields)})[.}}])")


def for_hydra(arguments: Sequence[str], sweeping: bool = False) -> list[str]:
    return [
        argument if argument.startswith("~") else _override(*split_override(argument), sweeping)
        for argument in arguments
    ]


def as_overrides(values: Mapping[str, Any]) -> list[str]:
    """A sweep's keys from a config. Text is read as if typed, and a list is one value."""
    return [
        _override(key, value if isinstance(value, str) else _literal(value), sweeping=True)
        for key, value in flatten(values).items()
    ]


def _literal(value: Any) -> str:
    if isinstance(value, Mapping):
        return "{" + ",".join(f"{key}:{_literal(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list):
        return f"[{','.join(map(_literal, value))}]"
    if isinstance(value, str):
        return _quoted(value)
    return "null" if value is None else str(value).lower()


def _override(key: str, value: str, sweeping: bool) -> str:
    name = key.lstrip("+")
    plugin = name.partition(".")[0] in PLUGINS
    if plugin:  # a plugin's options are not in `conf/`, and it converts them itself
        key = f"++{name}.name" if name in PLUGINS else f"++{name}"
    elif name.startswith(OPEN):
        key = f"++{name}"
    as_typed = names_a_file(value) or not HYDRA_SYNTAX.fullmatch(value)
    if as_typed and (plugin or name in PATHS + LISTS):
        choices = _choices(value) if sweeping and name != "out" else [value]
        quoted = (_list(each) if name in LISTS else _quoted(unquote(each)) for each in choices)
        value = ",".join(quoted)
    elif name == "supplements":
        if not sweeping and not value.startswith(("[", "null")):  # `a,{corpus:b}` is one list
            value = f"[{value}]"
        value = BARE_CORPUS.sub(lambda found: found[1] + _quoted(found[2].strip()), value)
    return f"{key}={value}"


def _choices(value: str) -> list[str]:
    """`a,[b,c]` is two values of a sweep."""
    if names_a_file(value):
        return [value]
    return re.findall(rf"\s*((?:{QUOTED}|\[.*?\])(?=,|$)|[^,]+)", value) or [value]


def _list(value: str) -> str:
    items = [_quoted(item) for item in split_list(value)]
    return items[0] if len(items) == 1 and value[0] != "[" else f"[{','.join(items)}]"


def _quoted(text: str) -> str:
    return QuotedString(LITERAL_DOLLAR.sub(r"\1\1\\${", text), Quote.single).with_quotes()
