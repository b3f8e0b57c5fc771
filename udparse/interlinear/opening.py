"""A project's file as text, XML or backslash-coded fields, with the lines for messages."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, cast
from urllib.parse import unquote
from xml.etree.ElementTree import Element, ParseError, TreeBuilder

from udparse.corpus.reader import open_bytes
from udparse.errors import UserError

MOST_BYTES = 100_000_000  # unpacked; these files are read whole
MARKER = re.compile(r"^(?:[^\S\n]|\ufeff)*\\([^\s\\{}]+)(?:[^\S\n]|$)", re.MULTILINE)


class Field(NamedTuple):
    marker: str
    value: str
    line: int


class Node(Element):
    line = 0


class NeedsKey(UserError):
    """A file that can be read once the user says more, as the example does."""

    def __init__(self, message: str, example: str) -> None:
        super().__init__(message)
        self.example = example


def line_of(element: Element) -> int:
    return cast(Node, element).line


def read_bytes(path: Path) -> bytes:
    with open_bytes(path) as stream:
        data = stream.read(MOST_BYTES + 1)
    require_size(path, len(data))
    if not data.strip():
        raise UserError(f"{path} is empty.")
    return data


def read_text(path: Path, encoding: str | None) -> str:
    """The text, with Unix line ends."""
    data = read_bytes(path)
    try:
        text = data.decode(encoding or "utf-8")
    except LookupError:
        raise UserError(f"encoding={encoding} is unknown. Try cp1252, cp1251 or utf-16.") from None
    except UnicodeDecodeError as error:
        raise _encoding_error(path, data.count(b"\n", 0, error.start), encoding) from None
    if "\0" in text:  # the ASCII letters of UTF-16 pass for UTF-8
        raise _encoding_error(path, text.count("\n", 0, text.index("\0")), encoding)
    return re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))


def read_xml(path: Path, encoding: str | None, root: str) -> Element:
    """XML names its own encoding, unless the user knows better."""
    from defusedxml import DefusedXmlException
    from defusedxml.ElementTree import DefusedXMLParser

    def node(tag: str, attributes: dict[str, str]) -> Node:
        made = Node(tag, attributes)
        made.line = parser.parser.CurrentLineNumber
        return made

    parser = DefusedXMLParser(target=TreeBuilder(element_factory=node))
    try:
        parser.feed((read_text(path, encoding) if encoding else read_bytes(path)).lstrip())
        document = parser.close()
    except DefusedXmlException:
        raise UserError(f"{path} declares XML entities, which are refused as unsafe.") from None
    except (ParseError, LookupError, ValueError) as error:
        raise UserError(
            f"{path}:{getattr(error, 'position', [1])[0]}: broken XML ({error}). Export it "
            "again or, if it is in another encoding than it says, name that with encoding=."
        ) from None
    if next(document.iter(root), None) is None:
        raise UserError(f"{path} has no <{root}> element, so it is another kind of XML.")
    return document


def fields(text: str) -> Iterator[Field]:
    """A line with no marker continues the field above it. Spaces that align a value stay."""
    preface, *parts = MARKER.split(text)
    if preface.strip():
        yield Field("preface", preface.strip(), 1)
    line = 1 + preface.count("\n")
    for marker, value in zip(parts[::2], parts[1::2], strict=True):
        yield Field(marker, re.sub(r"\n\s*", " ", value.strip()), line)
        line += value.count("\n")


def require_size(path: Path, size: int) -> None:
    if size > MOST_BYTES:
        raise UserError(f"{path} is over the limit of {MOST_BYTES:,} bytes. Export it in parts.")


def _encoding_error(path: Path, index: int, encoding: str | None) -> UserError:
    return NeedsKey(
        f"{path}:{index + 1}: the file is not {encoding or 'UTF-8'}. Name its encoding, "
        "such as encoding=cp1252 (Western Windows), cp1251 (Cyrillic) or utf-16.",
        "encoding=cp1252",
    )


def file_name(location: str) -> str:
    """A recording's name, without the folders of the computer that it was on."""
    return re.split(r"[/\\]", unquote(location))[-1]
