"""All that `udparse check` reports about some treebanks, gathered one treebank at a time."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import combinations
from typing import Any

from udparse.corpus.checks import examine, feature_problems, label_problems, labels, root_problems
from udparse.corpus.identity import sentence_key
from udparse.corpus.labels import BLANK
from udparse.corpus.marks import UNEDITED, has_doubts, is_guessed, unedited_parses
from udparse.corpus.reader import Problem
from udparse.corpus.sentence import NO_HEAD, Sentence, sentence_id
from udparse.corpus.treebank import Treebank

RARE = 2  # uses, at most
MISALIGNED = "# misaligned = "

Row = dict[str, Any]


class Findings:
    def __init__(self, treebanks: Iterable[Treebank]) -> None:
        self.problems: list[Problem] = []  # these stop training
        self.warnings: list[Problem] = []
        self.counts: list[Row] = []
        self.rare: list[Row] = []
        self.other_schemes: list[Row] = []
        # For each sentence, where each split first has it, by the split's index in `counts`.
        self._places: dict[Hashable, dict[int, str]] = defaultdict(dict)
        for treebank in treebanks:
            self._add(treebank)

    @property
    def shared(self) -> list[Row]:
        """For each two splits that have sentences in common, where they have them."""
        pairs = defaultdict(list)
        for places in self._places.values():
            for one, other in combinations(places, 2):
                pairs[one, other].append([places[one], places[other]])
        names = [f"{row['corpus']} {row['split']}" for row in self.counts]
        return [
            {"between": names[one], "and": names[other], "sentences": len(found), "places": found}
            for (one, other), found in sorted(pairs.items())
        ]

    def _add(self, treebank: Treebank) -> None:
        from udparse.corpus.rules import rule_problems  # numba is slow to import

        everything: list[Sentence] = []
        for split in ("train", "dev", "test"):
            if corpus := getattr(treebank, split):
                sentences, problems = examine(corpus)
                self.problems += problems
                for sentence in sentences:
                    places = self._places[sentence_key(sentence)]
                    places.setdefault(len(self.counts), sentence.place())
                self.counts.append({"corpus": treebank.name, "split": split} | _count(sentences))
                everything += sentences
        self._add_labels(treebank.name, everything)
        self.warnings += rule_problems(everything)
        self.warnings += _repeated_ids(everything)
        self.warnings += _misaligned(everything)
        self.warnings += _unchecked(everything)

    def _add_labels(self, name: str, sentences: Sequence[Sentence]) -> None:
        tags, relations = labels(sentences)
        for column in tags, relations:
            about = {"corpus": name, "kind": column.kind}
            self.warnings += label_problems(sentences, column)
            if column.other_scheme:
                self.other_schemes.append(about | {"labels": sorted(column.unknown)})
            rare = sorted(label for label, count in column.counts.items() if count <= RARE)
            for label, uses in column.uses(sentences, rare).items():
                places = [sentence.place(word) for sentence, word in uses]
                self.rare.append(about | {"label": label, "uses": len(uses), "places": places})
        self.warnings += feature_problems(sentences)
        if not relations.other_scheme:
            self.warnings += (found for sentence in sentences for found in root_problems(sentence))


def _repeated_ids(sentences: Iterable[Sentence]) -> Iterator[Problem]:
    first_with: dict[str, Sentence] = {}
    for sentence in sentences:
        name = sentence_id(sentence.comments)
        if name and (first := first_with.setdefault(name, sentence)) is not sentence:
            cause = f"{first.place()} has this sent_id too. UD wants each to be unique."
            yield Problem.at(sentence.place(), sentence.comments, cause)


def _misaligned(sentences: Iterable[Sentence]) -> Iterator[Problem]:
    """The readers of interlinear text note where they could not match glosses with words."""
    for sentence in sentences:
        for line in sentence.comments:
            if line.startswith(MISALIGNED):
                yield Problem.at(sentence.place(), sentence.comments, line.removeprefix(MISALIGNED))


def _unchecked(sentences: Sequence[Sentence]) -> Iterator[Problem]:
    way_out = "Once it is checked, use `udparse accept`."
    for file in unedited_parses(sentences):
        yield Problem.at(file, (), f"{UNEDITED} {way_out}")
    for sentence in sentences:
        if is_guessed(sentence):
            cause = "a parser's uncorrected guesses, which training leaves out."
        elif has_doubts(sentence):
            cause = "a parser's Confidence= marks are still on it."
        else:
            continue
        yield Problem.at(sentence.place(), sentence.comments, f"{cause} {way_out}")


def _count(sentences: Sequence[Sentence]) -> Row:
    return {
        "sentences": len(sentences),
        "words": sum(map(len, sentences)),
        "longest": max(map(len, sentences), default=0),
        "blank_tags": sum(sentence.upos.count(BLANK) for sentence in sentences),
        "blank_heads": sum(sentence.heads.count(NO_HEAD) for sentence in sentences),
        "blank_relations": sum(sentence.deprels.count(BLANK) for sentence in sentences),
    }
