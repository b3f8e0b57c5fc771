"""From `udparse train`'s arguments as typed to overrides that Hydra's grammar accepts."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields
from typing import Any

from hydra.core.override_parser.types import Quote, QuotedString

from udparse.options import QUOTED, names_a_file, split_list, split_override, unquote
from udparse.runs.settings import Settings

PATHS = ("target", "dev", "test", "out", "init", "pretrained")
LISTS = ("supplements", "pool", "exclude")
PLUGINS = ("scorer", "selection")
FLAGS_WITH_VALUES = ("--cfg", "-c", "--config-dir", "-cd", "--package", "-p", "--info", "-i")
SWEEP_KEYS = ("hydra/sweeper=", "hydra/launcher=")  # they mean -m
HYDRA_SYNTAX = re.compile(r"null|(choice|range)\(.*\)|\[?.*\{\s*(corpus|weight|cap)\s*:.*")
# In a list that has `{corpus:...}` entries, a name that is not quoted yet.
BARE_CORPUS = re.compile(
    r"""([{,]\s*corpus\s*:\s*|[\[,]\s*(?![^{}]*\}))([^'"{}\[\],\s][^{}\[\],]*)"""
)
# `${seed}` is an interpolation; any other `${` is part of a name.
LITERAL_DOLLAR = re.compile(rf"(\\*)\$\{{(?!(?:{'|'.join(f.name for f in fields(Settings))})[.}}])")


def for_hydra(arguments: Sequence[str]) -> list[str]:
    """Flags come first, as Hydra wants its overrides in one stretch."""
    implied = any(argument.startswith(SWEEP_KEYS) for argument in arguments)
    study = any(argument.lstrip("+").startswith("experiment=") for argument in arguments)
    sweeping = implied or study or bool({"-m", "--multirun"} & set(arguments))
    flags, overrides = [], ["hydra.mode=MULTIRUN"] * implied
    for before, argument in zip(["", *arguments], arguments, strict=False):
        if argument.startswith("-") or before in FLAGS_WITH_VALUES:
            flags.append(argument)
        elif argument.startswith("~"):
            overrides.append(argument)
        else:
            overrides.append(_override(*split_override(argument), sweeping))
    return flags + overrides


def as_overrides(values: Mapping[str, Any]) -> list[str]:
    """A sweep's keys from a config. Text is read as if typed, and a list is one value."""
    return [_override(key, text, sweeping=True) for key, text in _typed(values)]


def _typed(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in values.items():
        if isinstance(value, Mapping):
            yield from _typed(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value if isinstance(value, str) else _literal(value)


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
    as_typed = names_a_file(value) or not HYDRA_SYNTAX.fullmatch(value)
    if as_typed and (plugin or name in PATHS + LISTS):
        choices = _choices(value) if sweeping and name != "out" else [value]
        listed = name in LISTS
        value = ",".join(
            _list(choice) if listed else _quoted(unquote(choice)) for choice in choices
        )
    elif name == "supplements":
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
