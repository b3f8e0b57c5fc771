"""From `key=value` overrides to the typed arguments of a command or a plugin."""

import inspect
import math
import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin

from udparse.errors import UserError, unknown

T = TypeVar("T")
QUOTED = r"""'[^']*'|"[^"]*\""""
VARIADIC = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)
KINDS = {"bool": "true or false", "int": "a whole number", "float": "a number"}


def split_override(override: str) -> tuple[str, str]:
    key, equals, value = override.partition("=")
    if not equals:
        raise UserError(f"'{override}' is not of the form key=value. See --help for examples.")
    return key, value


def unquote(text: str) -> str:
    return text[1:-1] if re.fullmatch(QUOTED, text) else text


def names_a_file(text: str) -> bool:
    return os.path.exists(text)  # noqa: PTH110  (Path's own raises on a text too long to be a name)


def split_list(text: str) -> list[str]:
    """The items of `[a,b]` or `a,b`, as typed. The name of a file is one item, whatever it is."""
    if names_a_file(text):
        return [text]
    inner = text[1:-1] if text.startswith("[") and text.endswith("]") else text
    items = [item.strip() for item in re.findall(rf"\s*(?:{QUOTED})\s*(?=,|$)|[^,]+", inner)]
    return [unquote(item) for item in items if item]


def parse_overrides(overrides: Iterable[str]) -> dict[str, str]:
    return {key.lstrip("+"): value for key, value in map(split_override, overrides)}


def flatten(values: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Nested mappings as one, with dotted keys."""
    flat: dict[str, Any] = {}
    for key, value in values.items():
        if isinstance(value, Mapping):
            flat |= flatten(value, f"{prefix}{key}.")
        else:
            flat[f"{prefix}{key}"] = value
    return flat


def parameters(function: Callable[..., Any]) -> Mapping[str, inspect.Parameter]:
    return inspect.signature(function, eval_str=True).parameters


def build(function: Callable[..., T], values: Mapping[str, Any], kind: str = "key") -> T:
    """Call a function or class with `values`, each converted to its parameter's type.

    A `dict` parameter `x` gathers `x=a x.b=c` as `{"name": "a", "b": "c"}`: a plugin's name and
    its options. A parameter with no annotation has the type of its default.
    """
    known = {n: p for n, p in parameters(function).items() if p.kind not in VARIADIC}
    arguments: dict[str, Any] = {}
    for key, value in values.items():
        name, _, option = key.partition(".")
        types = _types(known[name]) if name in known else ()
        if any(get_origin(t) in (dict, Mapping) for t in types) and not isinstance(value, Mapping):
            arguments.setdefault(name, {})[option or "name"] = value
        elif key in known:
            arguments[key] = _convert(key, value, types)
        else:
            raise unknown(kind, key, known)
    for name, parameter in known.items():
        if parameter.default is parameter.empty and name not in arguments:
            advice = "--help for examples" if kind == "key" else "`udparse plugins` for its options"
            raise UserError(f"{name}= is missing. See {advice}.")
    return function(**arguments)


def _types(parameter: inspect.Parameter) -> tuple[Any, ...]:
    annotation = parameter.annotation
    if annotation is parameter.empty:
        return (Any,) if parameter.default is None else (type(parameter.default),)
    return get_args(annotation) if get_origin(annotation) in (Union, UnionType) else (annotation,)


def _convert(key: str, value: Any, types: tuple[Any, ...]) -> Any:
    if NoneType in types and value in (None, "null"):
        return None
    wanted = next(t for t in types if t is not NoneType)
    if (container := get_origin(wanted) or wanted) in (list, tuple, Sequence):
        listed = isinstance(value, Sequence) and not isinstance(value, str)
        items = value if listed else split_list(str(value))
        converted = [_convert(key, item, get_args(wanted)[:1] or (Any,)) for item in items]
        return converted if container is list else tuple(converted)
    text = unquote(str(value))
    if get_origin(wanted) is Literal:
        choices = {str(choice).lower(): choice for choice in get_args(wanted)}
        if text.lower() not in choices:
            raise unknown(f"value of {key}", text, map(str, choices.values()))
        return choices[text.lower()]
    if wanted in (bool, int, float):
        return _validated(key, text, wanted)
    return wanted(text) if wanted in (str, Path) else value


def _validated(key: str, text: str, wanted: type) -> Any:
    # pydantic's core alone loads in a quarter of the time, and every command comes through here.
    from pydantic_core import SchemaValidator, ValidationError

    # The bound lets infinity in and keeps NaN out, which would pass any later check of a range.
    schema: Any = {"type": wanted.__name__} | ({"ge": -math.inf} if wanted is float else {})
    try:
        return SchemaValidator(schema).validate_python(text)
    except ValidationError:
        raise UserError(f"{key} must be {KINDS[wanted.__name__]}, not '{text}'.") from None
