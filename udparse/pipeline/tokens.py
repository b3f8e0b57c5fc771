"""Between our sentences and conllu's `TokenList`, which goes in and out of the Python API."""

import io
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

import conllu
from conllu.parser import DEFAULT_FIELD_PARSERS, DEFAULT_FIELDS
from conllu.serializer import serialize_field

from udparse.corpus.labels import BLANK
from udparse.corpus.reader import parse
from udparse.corpus.sentence import Sentence
from udparse.drawing import draw
from udparse.errors import UserError

USAGE = 'Give text, or sentences as lists of words or TokenLists: parse([["A", "word"]]).'


class Word(conllu.Token):
    """A token whose fields are attributes too: `word.head` is `word["head"]`."""

    def __getattr__(self, field: str) -> Any:
        if field not in self:
            raise AttributeError(field)
        return self[field]


class ParsedSentence(conllu.TokenList):
    def _repr_html_(self) -> str:
        return draw(from_tokens(self))


def from_token_lists(sentences: Iterable[conllu.TokenList | Iterable[str]]) -> Iterator[Sentence]:
    if isinstance(sentences, conllu.TokenList) or not isinstance(sentences, Iterable):
        raise UserError(USAGE)
    return (from_tokens(tokens, number) for number, tokens in enumerate(sentences, 1))


def from_tokens(tokens: conllu.TokenList | Iterable[str], number: int = 1) -> Sentence:
    if isinstance(tokens, str) or not isinstance(tokens, Iterable):
        raise UserError(f"Sentence {number} is {type(tokens).__name__}. {USAGE}")
    if isinstance(tokens, conllu.TokenList) and tokens:
        lines = [f"# {k} = {v}" if v else f"# {k}" for k, v in tokens.metadata.items()]
        lines += ["\t".join(serialize_field(t.get(f)) for f in DEFAULT_FIELDS) for t in tokens]
        return next(parse(io.StringIO("\n".join(lines)), f"sentence {number}"))
    forms: list[Any] = list(tokens)
    if not forms:
        raise UserError(f"Sentence {number} has no words.")
    for form in forms:
        if not isinstance(form, str) or not form or "\t" in form or "\n" in form or "\r" in form:
            raise UserError(f"Sentence {number}: {form!r} cannot be a word. {USAGE}")
    return Sentence.of(forms)


def to_tokens(sentence: Sentence) -> ParsedSentence:
    lines = sentence.to_conllu().split("\n")[len(sentence.comments) :]
    words = [_word(line.split("\t")) for line in lines if line and line[0] != "#"]
    return ParsedSentence(words, conllu.Metadata(sentence.metadata))


def _word(cells: list[str]) -> Word:
    word = Word(zip(DEFAULT_FIELDS, cells, strict=True))
    word["id"], word["head"] = _number("id", cells[0]), _number("head", cells[6])
    for column, field in (4, "xpos"), (5, "feats"), (8, "deps"):
        word[field] = (
            None if cells[column] == BLANK else DEFAULT_FIELD_PARSERS[field](cells, column)
        )
    word["misc"] = None if cells[9] == BLANK else dict(map(_attribute, cells[9].split("|")))
    return word


def _attribute(part: str) -> tuple[str, str | None]:
    """conllu would cut a value such as the morphs `mina=ni` at its `=`."""
    name, _, value = part.partition("=")
    return name, None if value == BLANK else value


@lru_cache(maxsize=4096)
def _number(field: str, cell: str) -> Any:
    return DEFAULT_FIELD_PARSERS[field]([cell], 0)
