"""Parses as spaCy's documents, whose tokens are spans of a text that stays as it was."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

import regex
import spacy
from spacy.tokens import Doc

from udparse.corpus.labels import BLANK, TAGS
from udparse.corpus.sentence import NO_HEAD, Sentence
from udparse.segmentation.characters import BLANKS

VISIBLE = regex.compile(f"[^{BLANKS}]")


@dataclass
class Token:
    start: int
    end: int
    head: "Token | None" = None
    lemma: str = ""
    pos: str = "SPACE"
    tag: str = "_SP"
    morph: str = ""
    dep: str = ""
    starts_sentence: bool = False


def language(parse: Callable[[str], Iterable[Sentence]], code: str) -> spacy.Language:
    """Its tokenizer does all the work, so that any component may be added after it."""
    nlp = spacy.blank(code)
    nlp.tokenizer = lambda text: document(nlp.vocab, text, parse(text))
    return nlp


def document(vocab: spacy.Vocab, text: str, sentences: Iterable[Sentence]) -> Doc:
    places = (found.start() for found in VISIBLE.finditer(text))
    tokens = [token for sentence in sentences for token in _tokens(sentence, places)]
    tokens = _with_blanks(tokens, text)
    numbers = {id(token): number for number, token in enumerate(tokens)}
    next_starts = [token.start for token in tokens[1:]] + [len(text)]
    has_trees = any(token.dep for token in tokens)
    return Doc(
        vocab,
        words=[text[token.start : token.end] for token in tokens],
        spaces=[token.end < start for token, start in zip(tokens, next_starts, strict=False)],
        lemmas=[token.lemma for token in tokens],
        pos=[token.pos for token in tokens],
        tags=[token.tag for token in tokens],
        morphs=[token.morph for token in tokens],
        heads=[numbers[id(token.head or token)] for token in tokens] if has_trees else None,
        deps=[token.dep for token in tokens] if has_trees else None,
        sent_starts=None if has_trees else [token.starts_sentence for token in tokens],
    )


def _tokens(sentence: Sentence, places: Iterator[int]) -> list[Token]:
    """`places` goes through the text's visible characters, which the forms have in order."""
    tokens = []
    token_of: dict[int, Token] = {}
    for words, form in _spans(sentence):
        own = list(islice(places, len(VISIBLE.findall(form))))
        word = min(words, key=lambda word: _depth(sentence, word)) if words[1:] else words[0]
        tokens.append((word, _token(sentence, word, own[0], own[-1] + 1)))
        token_of |= dict.fromkeys(words, tokens[-1][1])
    for word, token in tokens:
        if (head := sentence.heads[word]) != NO_HEAD:
            token.head = token_of.get(head - 1)
            token.dep = sentence.deprels[word] if head else "ROOT"
    token_of[0].starts_sentence = True
    return [token for _, token in tokens]


def _spans(sentence: Sentence) -> Iterator[tuple[range, str]]:
    """A multiword token whose words do not spell it, as de and le do not spell du, stays whole."""
    for (words, _), form in zip(sentence.token_words(), sentence.tokens, strict=True):
        if "".join(sentence.forms[word] for word in words) == form:
            yield from ((range(word, word + 1), sentence.forms[word]) for word in words)
        else:
            yield words, form


def _depth(sentence: Sentence, word: int) -> int:
    depth = 0
    while (word := sentence.heads[word] - 1) >= 0:
        depth += 1
    return depth


def _token(sentence: Sentence, word: int, start: int, end: int) -> Token:
    """spaCy refuses a `pos` that is not UD's, and a feature that has no value."""
    lemma, upos, xpos = sentence.lemmas[word], sentence.upos[word], sentence.xpos[word]
    features = [each for each in sentence.feats[word].split("|") if each.count("=") == 1]
    return Token(
        start,
        end,
        lemma="" if lemma == BLANK else lemma,
        pos=upos if upos in TAGS else "",
        tag=next((tag for tag in (xpos, upos) if tag != BLANK), ""),
        morph="|".join(features),
    )


def _with_blanks(tokens: list[Token], text: str) -> list[Token]:
    """As in spaCy's own pipelines, any blanks but one space are a token, under its neighbour."""
    if not tokens:
        return [Token(0, len(text), starts_sentence=True)] if text else []

    def blanks(start: int, end: int, neighbour: Token) -> list[Token]:
        dep = "dep" if neighbour.dep else ""
        return [Token(start, end, neighbour, text[start:end], dep=dep)] if start < end else []

    found = blanks(0, tokens[0].start, tokens[0])
    tokens[0].starts_sentence = not found
    for token, end in zip(tokens, [*(each.start for each in tokens[1:]), len(text)], strict=True):
        found += token, *blanks(token.end + text.startswith(" ", token.end), end, token)
    found[0].starts_sentence = True
    return found
