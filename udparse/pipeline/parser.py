"""A network with its vocabulary and its segmenter: text or sentences in, analyses out."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar, get_args

import numpy as np

from udparse.corpus.columns import FIELDS, TREE, blanked, filled, named_columns, rooted
from udparse.corpus.labels import BLANK, ROOT
from udparse.corpus.limits import require_completable, require_tags
from udparse.corpus.marks import marked
from udparse.corpus.sentence import NO_HEAD, Sentence
from udparse.errors import UserError, unknown
from udparse.pipeline.architecture import Architecture
from udparse.pipeline.backend import Backend, Scores
from udparse.pipeline.batch import Batcher
from udparse.pipeline.chunks import by_length, map_chunks
from udparse.pipeline.confidence import Floats, probability, with_certain_head
from udparse.pipeline.decoding import Prediction, decode
from udparse.pipeline.vocabulary import Vocabulary
from udparse.segmentation.segmenter import Kind, Segmenter

if TYPE_CHECKING:
    from conllu import TokenList

SYNTAX = TREE | {"upos"}  # what the network builds on, where it is given
AnyBackend = TypeVar("AnyBackend", bound=Backend)


class Analysis(NamedTuple):
    sentence: Sentence
    evidence: Floats  # for each word's confidence


@dataclass
class Parser(Generic[AnyBackend]):
    backend: AnyBackend
    vocabulary: Vocabulary
    calibration: list[float] = field(default_factory=list)
    provenance: dict[str, Any] = field(default_factory=dict)
    segmenter: Segmenter = field(default_factory=Segmenter)

    @property
    def architecture(self) -> Architecture:
        return self.backend.architecture

    @property
    def network(self) -> Any:
        return self.backend.network  # type: ignore[attr-defined]

    @cached_property
    def batcher(self) -> Batcher:
        return Batcher(self.vocabulary, self.architecture)

    @property
    def columns(self) -> frozenset[str]:
        """Those that it has learned."""
        tagging = not self.architecture.delexicalized and self.vocabulary.tags != [BLANK]
        return (SYNTAX if tagging else TREE) | self.vocabulary.inventory.columns

    def parse(
        self,
        sentences: "str | Iterable[TokenList | Sequence[str]]",
        keep: bool = False,
        confidence: bool = False,
        columns: Iterable[str] | None = None,
        input_format: Kind = "text",
    ) -> list["TokenList"]:
        """Analyse raw text, or sentences that are each a list of words or a `conllu.TokenList`.

        The words of each result have CoNLL-U's fields, such as `form`, `upos`, `head` and `deprel`,
        as keys and as attributes. The options are those of `udparse predict`.
        """
        from udparse.pipeline.tokens import from_token_lists, to_tokens

        if input_format not in get_args(Kind):
            raise unknown("input_format", input_format, get_args(Kind))
        if isinstance(sentences, str):
            given = self.segmenter.split([sentences.removeprefix("\ufeff")], input_format)
        else:
            given = from_token_lists(sentences)
        return list(map(to_tokens, self.stream(given, keep, confidence, columns=columns)))

    def stream(
        self,
        sentences: Iterable[Sentence],
        keep: bool = False,
        confidence: bool = False,
        workers: int = 1,
        columns: Iterable[str] | None = None,
    ) -> Iterator[Sentence]:
        """The sentences in their order, parsed a chunk at a time by each of `workers` threads."""
        written = self.columns if columns is None else self._learned(named_columns(columns))
        if keep or confidence or len(written & TREE) == 1:
            self.require_arc_scorer()
        if confidence and not written & TREE:
            raise UserError("confidence is of heads and labels. Add tree to columns.")
        work = partial(self._annotate, columns=written, keep=keep)
        for given, analysis in map_chunks(work, sentences, workers):
            if confidence:
                yield marked(analysis.sentence, self._chances(given, analysis.evidence).tolist())
            else:
                yield analysis.sentence

    def analyse(self, sentences: Iterable[Sentence], workers: int = 1) -> list[Analysis]:
        """For scoring: nothing is left of the annotation, but for a delexicalised model's tags."""
        hidden = FIELDS.keys() - ({"upos"} if self.architecture.delexicalized else ())
        work = partial(self._annotate, columns=self.columns, keep=False)
        blank = (blanked(sentence, hidden) for sentence in sentences)
        return [found for _, found in map_chunks(work, blank, workers)]

    def require_arc_scorer(self) -> None:
        if not self.architecture.has_arc_scorer:
            raise UserError(
                "keep, confidence and suggest need arc scores, which recipe=dissertation does not "
                "learn. Train with recipe=default or recipe=quick."
            )

    def _learned(self, columns: frozenset[str]) -> frozenset[str]:
        if not columns:
            raise UserError("columns names no column, so there is nothing to predict.")
        if missing := ", ".join(sorted(columns - self.columns)):
            raise UserError(
                f"This model has not learned {missing}: its target had none, or its recipe left it "
                f"out. It has: {', '.join(name for name in FIELDS if name in self.columns)}."
            )
        return columns

    def _chances(self, given: Sentence, found: Floats) -> Floats:
        """The annotation that was given is not in doubt."""
        headed, labelled = np.array(given.heads) != NO_HEAD, np.array(given.deprels) != BLANK
        chances = probability(found, self.calibration)
        if headed.any():
            chances[headed] = probability(with_certain_head(found), self.calibration)[headed]
            chances[headed & labelled] = 1
        return chances

    def _annotate(
        self, sentences: list[Sentence], columns: frozenset[str], keep: bool
    ) -> list[tuple[Sentence, Analysis]]:
        """Each sentence as the network was given it, and its analysis."""
        if self.architecture.delexicalized:
            require_tags(sentences)
        hidden = frozenset() if keep else columns & SYNTAX
        if not columns & TREE:
            hidden |= TREE
        given = [blanked(sentence, hidden) for sentence in sentences]
        guiding = (SYNTAX & self.columns) - hidden
        if guiding:
            given = list(map(rooted, given))
            require_completable(given)
        spellings, rows = self.batcher.spell(given)
        groups = list(by_length(given))
        batches = [
            self.batcher.batch([given[at] for at in group], rows, bool(guiding)) for group in groups
        ]
        scored = self.backend.score(spellings, batches)
        analyses: dict[int, Analysis] = {}
        for group, batch, scores in zip(groups, batches, scored, strict=True):
            found = decode(scores, batch, self.architecture)
            cells = self._syntax(found)
            cells |= self._morphology(scores, batch.sentences, cells["upos"], columns)
            start = 0
            for at in group:
                words = slice(start, start + len(given[at]))
                own = {name: cells[name][words] for name in columns}
                analyses[at] = Analysis(filled(sentences[at], own, keep), found.evidence[words])
                start = words.stop
        return [(sentence, analyses[at]) for at, sentence in enumerate(given)]

    def _syntax(self, found: Prediction) -> dict[str, list[Any]]:
        tags = np.array(self.vocabulary.tags, object)[found.tags]
        names = np.array([*self.vocabulary.relations, ROOT], object)
        relations = names[np.where(found.heads == 0, -1, found.relations)]
        return {"upos": tags.tolist(), "head": found.heads.tolist(), "deprel": relations.tolist()}

    def _morphology(
        self, scores: Scores, given: Sequence[Sentence], tags: list[str], columns: frozenset[str]
    ) -> dict[str, list[str]]:
        inventory, cells = self.vocabulary.inventory, {}
        own = (tag for sentence in given for tag in sentence.upos)  # perhaps new to the model
        tags = [tag if kept == BLANK else kept for tag, kept in zip(tags, own, strict=True)]
        if "xpos" in columns:
            cells["xpos"] = inventory.xpos_table.cells(scores.labels("xpos"), tags)
        if "feats" in columns:
            cells["feats"] = inventory.feature_table.cells(scores.labels("feats"), tags)
        if "lemma" in columns:
            words = [word for sentence in given for word in sentence.spellings]
            cells["lemma"] = inventory.lemmatiser.lemmatise(words, tags, scores.lemmas)
        return cells
