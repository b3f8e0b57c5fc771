"""Arc diagrams in HTML, with no script and nothing to fetch.

Words and arcs are placed on a CSS grid, two columns a word, so that it is the browser that
measures the text of any script and mirrors the right-to-left ones.
"""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from udparse.corpus.labels import BLANK, universal
from udparse.corpus.marks import DOUBTFUL_BELOW, confidences, highlighted
from udparse.corpus.sentence import NO_HEAD, Sentence, sentence_id

if TYPE_CHECKING:
    from jinja2 import Environment


@dataclass
class Arc:
    head: int
    word: int
    label: str
    level: int = 0  # how many steps it stands away from the words
    fan: int = 0  # how many taller arcs leave its head on the same side

    @property
    def span(self) -> tuple[int, int]:
        return min(self.head or self.word, self.word), max(self.head, self.word)


class Diagram:
    """What the template draws of one sentence. Words are known by their ids."""

    def __init__(
        self,
        sentence: Sentence,
        gold: Sentence | None = None,
        threshold: float = DOUBTFUL_BELOW,
        whole_labels: bool = False,
    ) -> None:
        self.sentence = sentence
        self.name = sentence_id(sentence.comments)
        self.text = sentence.metadata.get("text") or " ".join(sentence.forms)
        self.translations = sentence.translations
        self.morphs, self.glosses = _interlinear(sentence)
        self.direction = _direction(sentence.forms)
        self.confidence = confidences(sentence)
        unsure = {word for word, chance in self.confidence.items() if chance < threshold}
        self.doubtful = unsure | highlighted(sentence)
        self.arcs = _stacked(_arcs(sentence))
        gold_arcs = _arcs(gold) if gold else ()
        self.gold_arcs = _stacked(a for a in gold_arcs if _differs(a, sentence, whole_labels))
        self.wrong = {arc.word for arc in self.gold_arcs}
        tags = enumerate(zip(sentence.upos, (gold or sentence).upos, strict=True), 1)
        self.gold_tags = {word: right for word, (tag, right) in tags if right not in (tag, BLANK)}

    @property
    def marked(self) -> bool:
        return bool(self.doubtful or self.wrong or self.gold_tags)


def draw(sentence: Sentence) -> str:
    """Self-contained HTML for one sentence, as a notebook shows it."""
    return _templates().get_template("sentence.html.jinja").render(diagram=Diagram(sentence))


def page(title: str, diagrams: Sequence[Diagram], gold: str | None = None) -> Iterator[str]:
    """A whole page, piece by piece. `gold` names what the diagrams were compared with."""
    template = _templates().get_template("page.html.jinja")
    return template.generate(title=title, diagrams=diagrams, gold=gold)


def _arcs(sentence: Sentence) -> Iterator[Arc]:
    for word, (head, label) in enumerate(zip(sentence.heads, sentence.deprels, strict=True), 1):
        if head != NO_HEAD:
            yield Arc(head, word, label)


def _interlinear(sentence: Sentence) -> tuple[list[str], list[str]]:
    """The lines under the words: their morphs, and their glosses, morph by morph if possible."""
    morphs, glosses = [], []
    layers = map(sentence.layer, ["morphs", "morph_gloss", "gloss"])
    for form, cut, morph_gloss, gloss in zip(sentence.forms, *layers, strict=True):
        morphs.append(cut or form)
        glosses.append(morph_gloss or gloss)
    return morphs if tuple(morphs) != sentence.forms else [], glosses if any(glosses) else []


def _differs(gold: Arc, sentence: Sentence, whole_labels: bool) -> bool:
    """As in scoring, UD's subtypes do not count, nor does a label that the gold leaves blank."""
    head, label = sentence.heads[gold.word - 1], sentence.deprels[gold.word - 1]
    same_label = label == gold.label if whole_labels else universal(label) == universal(gold.label)
    return head != gold.head or not (same_label or gold.label == BLANK)


def _stacked(arcs: Iterable[Arc]) -> list[Arc]:
    """The arcs, each above the shorter ones that it covers or crosses, and roots above those."""
    ordered = sorted(arcs, key=lambda arc: (arc.head == 0, arc.span[1] - arc.span[0]))
    heights = [0] * (max((arc.span[1] for arc in ordered), default=0) + 1)  # after each word
    for arc in ordered:
        first, last = arc.span
        if arc.head == 0:
            arc.level = max(heights[first - 1 : last + 1]) + 1
        else:
            arc.level = max(heights[first:last], default=0) + 1
            heights[first:last] = [arc.level] * (last - first)
    leaving: Counter[tuple[int, bool]] = Counter()
    for arc in reversed(ordered):
        side = arc.head, arc.word > arc.head
        arc.fan = leaving[side]
        leaving[side] += 1
    return ordered


def _direction(forms: Iterable[str]) -> str:
    """That of most words, so that a foreign name at the start does not turn a sentence round."""
    kinds = Counter(k for form in forms for k in set(map(unicodedata.bidirectional, form[:20])))
    return "rtl" if kinds["R"] + kinds["AL"] > kinds["L"] else "ltr"


@cache
def _templates() -> "Environment":
    from jinja2 import Environment, PackageLoader, StrictUndefined

    return Environment(
        loader=PackageLoader("udparse"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
