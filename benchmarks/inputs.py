"""French text of any size in each format that udparse reads. A word's gloss is its lemma.

Nothing is held whole, since a child's peak memory is never less than that of its parent.
"""

import re
from collections.abc import Callable, Iterator
from itertools import chain, cycle

from udparse.corpus.sentence import Sentence
from udparse.corpus.treebank import find


def sentences(words: int) -> Iterator[Sentence]:
    for sentence in chain.from_iterable(cycle([find("fr_gsd").train, find("fr_sequoia").whole])):
        yield sentence
        if (words := words - len(sentence)) <= 0:
            return


def glossed(words: int) -> Iterator[list[tuple[str, str]]]:
    """Of letters and digits only, which no format needs to escape."""
    for sentence in sentences(words):
        pairs = zip(sentence.forms, sentence.lemmas, strict=True)
        yield [(re.sub(r"\W", "x", form), re.sub(r"\W", "x", lemma)) for form, lemma in pairs]


def table(words: int) -> Iterator[str]:
    yield "words,gloss\n"
    for pairs in glossed(words):
        yield ",".join(map(" ".join, zip(*pairs, strict=True))) + "\n"


def toolbox(words: int) -> Iterator[str]:
    yield "\\_sh v3.0  400  Text\n"
    for number, pairs in enumerate(glossed(words)):
        columns = [[cell.ljust(max(map(len, pair))) for cell in pair] for pair in pairs]
        forms, glosses = map(" ".join, zip(*columns, strict=True))
        yield f"\n\\ref {number}\n\\tx {forms}\n\\mb {forms}\n\\ge {glosses}\n"


def flex(words: int) -> Iterator[str]:
    word = '<word><item type="txt" lang="fr">{}</item><item type="gls" lang="en">{}</item></word>'
    yield "<document><interlinear-text><paragraphs><paragraph><phrases>\n"
    for pairs in glossed(words):
        yield f"<phrase><words>{''.join(word.format(*pair) for pair in pairs)}</words></phrase>\n"
    yield "</phrases></paragraph></paragraphs></interlinear-text></document>\n"


def elan(words: int) -> Iterator[str]:
    def annotation(kind: str, attributes: str, value: str) -> str:
        inner = f"<ANNOTATION_VALUE>{value}</ANNOTATION_VALUE>"
        return f"<ANNOTATION><{kind} {attributes}>{inner}</{kind}></ANNOTATION>\n"

    yield "<ANNOTATION_DOCUMENT><TIME_ORDER>\n"
    for n in range(1 + sum(1 for _ in sentences(words))):
        yield f'<TIME_SLOT TIME_SLOT_ID="t{n}" TIME_VALUE="{n}000"/>\n'
    yield '</TIME_ORDER><TIER TIER_ID="tx">\n'
    for n, pairs in enumerate(glossed(words)):
        slots = f'ANNOTATION_ID="s{n}" TIME_SLOT_REF1="t{n}" TIME_SLOT_REF2="t{n + 1}"'
        yield annotation("ALIGNABLE_ANNOTATION", slots, " ".join(form for form, _ in pairs))
    for column, (tier, parent) in enumerate([("word", "tx"), ("gloss", "word")]):
        yield f'</TIER><TIER TIER_ID="{tier}" PARENT_REF="{parent}">\n'
        for n, pairs in enumerate(glossed(words)):
            for place, pair in enumerate(pairs):
                above = f"word{n}.{place}" if column else f"s{n}"
                links = f'ANNOTATION_ID="{tier}{n}.{place}" ANNOTATION_REF="{above}"'
                if place and not column:
                    links += f' PREVIOUS_ANNOTATION="word{n}.{place - 1}"'
                yield annotation("REF_ANNOTATION", links, pair[column])
    yield "</TIER></ANNOTATION_DOCUMENT>\n"


Maker = Callable[[int], Iterator[str]]
INTERLINEAR: dict[str, Maker] = {"flextext": flex, "eaf": elan, "db": toolbox, "csv": table}
KINDS: dict[str, Maker] = INTERLINEAR | {
    "conllu": lambda words: (each.to_conllu() for each in sentences(words)),
    "text": lambda words: (each.metadata["text"] + " " for each in sentences(words)),
    "lines": lambda words: (each.metadata["text"] + "\n" for each in sentences(words)),
    "tokens": lambda words: (" ".join(each.forms) + "\n" for each in sentences(words)),
}
