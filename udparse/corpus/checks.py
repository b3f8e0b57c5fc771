"""What is broken or unusual in a corpus."""

import logging
import re
import shlex
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import chain

from udparse.corpus.corpus import Corpus
from udparse.corpus.labels import (
    BLANK,
    CONLLX_TAGS,
    FEATURES,
    RELATIONS,
    ROOT,
    TAGS,
    foreign,
    universal,
)
from udparse.corpus.reader import Problem
from udparse.corpus.sentence import NO_HEAD, Sentence
from udparse.errors import UserError

log = logging.getLogger(__name__)

PROBLEMS_SHOWN, TYPOS_SHOWN = 10, 3
FEATURE_NAME = re.compile(r"(?:^|\|)\s*(\w+)")
HALF_FEATURE = re.compile(r"(?<![^|])(=[^|]*|[^|=]+=)(?![^|])")


@dataclass(frozen=True)
class Labels:
    """The tags or the relations of a corpus, beside the universal ones."""

    kind: str
    column: str
    counts: Counter[str]
    known: frozenset[str]

    @property
    def unknown(self) -> list[str]:
        return [label for label in self.counts if universal(label) not in self.known]

    @property
    def other_scheme(self) -> bool:
        return foreign(self.counts, self.known)

    @property
    def universal(self) -> bool:
        """Whether they are UD's own, which CoNLL-X's twelve tags are not."""
        return self.known != CONLLX_TAGS and not self.other_scheme

    def uses(
        self, sentences: Iterable[Sentence], wanted: Iterable[str]
    ) -> dict[str, list[tuple[Sentence, int]]]:
        """For each wanted label, the sentences and the indexes of the words that have it."""
        found: dict[str, list[tuple[Sentence, int]]] = {label: [] for label in wanted}
        for sentence in sentences if found else ():
            for word, label in enumerate(getattr(sentence, self.column)):
                if label in found:
                    found[label].append((sentence, word))
        return found

    def intended(self, label: str) -> str | None:
        """The universal label that an unknown one is likely to stand for."""
        base, colon, subtype = label.partition(":")
        known = {name.lower(): name for name in self.known}
        nearest = get_close_matches(base.lower(), known, n=len(known), cutoff=0.6)
        # Two letters typed in the wrong order are the likeliest slip, but not the nearest.
        nearest.sort(key=lambda name: sorted(name) != sorted(base.lower()))
        return known[nearest[0]] + colon + subtype if nearest else None


def labels(sentences: Sequence[Sentence]) -> tuple[Labels, Labels]:
    """The tags and the relations. Blanks are neither."""
    tags = Counter(chain.from_iterable(sentence.upos for sentence in sentences))
    relations = Counter(chain.from_iterable(sentence.deprels for sentence in sentences))
    del tags[BLANK], relations[BLANK]
    tag_set = max(TAGS, CONLLX_TAGS, key=lambda known: sum(tags[tag] for tag in known))
    return Labels("tag", "upos", tags, tag_set), Labels("relation", "deprels", relations, RELATIONS)


def other_scheme(sentences: Sequence[Sentence]) -> bool:
    """Whether the relations follow another scheme than UD, such as SUD or Prague's."""
    return foreign(Counter(chain.from_iterable(sentence.deprels for sentence in sentences)))


def label_problems(sentences: Sequence[Sentence], column: Labels) -> Iterator[Problem]:
    """Each use of an unknown label, or the first use of a common one. None in another scheme."""
    if column.other_scheme:
        return
    for label, uses in column.uses(sentences, column.unknown).items():
        intended = column.intended(label)
        cause = f"unknown {column.kind} {label!r}"
        if len(uses) > PROBLEMS_SHOWN:
            cause, uses = f"{cause}, here and in {len(uses) - 1} more places", uses[:1]
        cause += f". Did you mean {intended}?" if intended else "."
        for sentence, word in uses:
            yield Problem.at(sentence.place(word), sentence.comments, cause)


def feature_problems(sentences: Sequence[Sentence]) -> Iterator[Problem]:
    """The first use of each name that is one slip from a universal one. Any other may be meant.

    And each feature that has `=` but lacks its name or its value: it is not learned.
    """
    first = {cell: s for s in reversed(sentences) for cell in s.feats}
    known, named = {name.lower(): name for name in FEATURES}, set()
    for cell in dict.fromkeys(chain.from_iterable(sentence.feats for sentence in sentences)):
        sentence = first[cell]
        causes = [f"the feature {half!r} is incomplete." for half in HALF_FEATURE.findall(cell)]
        for name in FEATURE_NAME.findall(cell):
            if (typed := name.lower()) not in known and typed not in named:
                named.add(typed)
                swapped = [other for other in known if sorted(other) == sorted(typed)]
                for other in swapped or get_close_matches(typed, known, n=1, cutoff=0.83):
                    causes.append(f"unknown feature {name!r}. Did you mean {known[other]}?")
        for cause in causes:
            yield Problem.at(sentence.place(sentence.feats.index(cell)), sentence.comments, cause)


def root_problems(sentence: Sentence) -> Iterator[Problem]:
    """In UD, words that have the head 0 or the relation `root`, but not both."""
    for word, (head, relation) in enumerate(zip(sentence.heads, sentence.deprels, strict=True)):
        given = head != NO_HEAD and relation != BLANK
        if given and (head == 0) != (universal(relation) == ROOT):
            cause = f"the head is {head} and the relation {relation!r}, but 0 and root go together."
            yield Problem.at(sentence.place(word), sentence.comments, cause)


def examine(corpus: Corpus) -> tuple[tuple[Sentence, ...], list[Problem]]:
    """All that can be read of a corpus, and all that is broken in it, in one pass."""
    problems: list[Problem] = []
    sentences = tuple(corpus.read(problems.append))
    place = ", ".join(map(str, corpus.files)) or corpus.name
    if not sentences and not problems:
        problems.append(Problem(place, None, "it is empty: there are no sentences."))
    elif 2 * sum(s.forms.count(BLANK) for s in sentences) > sum(map(len, sentences)):
        cause = (
            "it has no word forms, only _. Some treebanks are released so, for copyright: "
            "their README says how to get the words."
        )
        problems.append(Problem(place, None, cause))
    return sentences, problems


def require_sound(corpus: Corpus) -> None:
    """Load a corpus's sentences, or refuse it with its problems. Unusual labels get a note."""
    sentences, problems = examine(corpus)
    if problems:
        lines = [f"  {problem}" for problem in problems[:PROBLEMS_SHOWN]]
        if problems[PROBLEMS_SHOWN:]:
            lines.append(f"For the other {len(problems) - PROBLEMS_SHOWN}: {_command(corpus)}")
        count = f"{len(problems)} problem{'s' * (len(problems) > 1)}"
        raise UserError("\n".join([f"{corpus.name} has {count} to mend first:", *lines]))
    corpus.sentences = sentences
    typos = [
        f"{label!r} ({intended}?)"
        for column in labels(sentences)
        if not column.other_scheme
        for label in column.unknown
        if (intended := column.intended(label))
    ]
    if typos:
        shown = ", ".join(typos[:TYPOS_SHOWN]) + ", ..." * (len(typos) > TYPOS_SHOWN)
        where = f" See: {_command(corpus)}" if corpus.files else ""
        log.warning("%s has labels that look like typos: %s.%s", corpus.name, shown, where)


def _command(corpus: Corpus) -> str:
    files = [str(file) for file in corpus.files] or [corpus.name]
    return "udparse check corpus=" + shlex.quote(str(files) if files[1:] else files[0])
