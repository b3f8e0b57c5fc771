from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

import pytest
from hypothesis import given
from hypothesis import strategies as st
from omegaconf import OmegaConf

from udparse.errors import UserError
from udparse.options import build, parse_overrides, split_list


def command(
    name: str = "",
    count: int | None = 1,
    rate: float = 0.0,
    keep: bool = False,
    sizes: Sequence[int] = (),
    names: list[str] | None = None,
    file: Path | None = None,
    side: Literal["left", "UP"] = "left",
    plugin: dict[str, Any] | None = None,
    bare=3,
    **ignored,
):
    return locals()


@pytest.mark.parametrize(
    ("key", "given", "expected"),
    [
        ("name", "2.10", "2.10"),
        ("name", "'a b'", "a b"),
        ("count", "7", 7),
        ("count", 7, 7),
        ("count", "null", None),
        ("rate", "-1e-2", -0.01),
        ("keep", "True", True),
        ("keep", "no", False),
        ("sizes", "[1, 2]", (1, 2)),
        ("sizes", OmegaConf.create([1, 2]), (1, 2)),
        ("names", "['a,b',Sámi]", ["a,b", "Sámi"]),
        ("names", "a", ["a"]),
        ("file", "a/b", Path("a/b")),
        ("side", "up", "UP"),
        ("bare", "4", 4),
    ],
)
def test_values_take_their_parameters_type(key, given, expected):
    assert build(command, {key: given})[key] == expected


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("count=1.5", "count must be a whole number"),
        ("rate=nan", "rate must be a number"),
        ("keep=maybe", "true or false"),
        ("side=down", "Known: UP, left"),
        ("cuont=1", "Did you mean count"),
        ("count.x=1", "Unknown key"),
        ("count", "key=value"),
    ],
)
def test_mistakes_are_explained(override, message):
    with pytest.raises(UserError, match=message):
        build(command, parse_overrides([override]))


def test_a_missing_key_is_named():
    with pytest.raises(UserError, match="target= is missing"):
        build(lambda target: target, {})


def test_a_plugins_keys_are_gathered():
    values = parse_overrides(["plugin=[a,b]", "+plugin.count=2", "plugin.a.x=y=z"])
    assert build(command, values)["plugin"] == {"name": "[a,b]", "count": "2", "a.x": "y=z"}


def test_a_file_with_a_comma_is_one_item(tmp_path):
    (file := tmp_path / "a,b.conllu").touch()
    assert split_list(str(file)) == [str(file)]


@given(st.lists(st.text("ab ,=[]é", min_size=1)))
def test_quoted_items_come_back_as_typed(items):
    assert split_list("[" + ",".join(f"'{item}'" for item in items) + "]") == items
