"""A network with its vocabulary and its segmenter: text or sentences in, analyses out."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from importlib.util import find_spec
from itertools import chain
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar, get_args

import numpy as np

from udparse.corpus.columns import FIELDS, TREE, blanked, filled, named_columns, rooted
from udparse.corpus.labels import BLANK
from udparse.corpus.limits import require_completable, require_tags
from udparse.corpus.marks import with_marks
from udparse.corpus.rules import with_external_tag
from udparse.corpus.sentence import NO_HEAD, Sentence
from udparse.errors import UserError, unknown
from udparse.pipeline.architecture import Architecture
from udparse.pipeline.backend import Backend
from udparse.pipeline.batch import Batcher
from udparse.pipeline.chunks import by_length, default_workers, map_chunks
from udparse.pipeline.confidence import Floats, probability, with_certain_head
from udparse.pipeline.decoding import Decoder, Prediction
from udparse.pipeline.scoring import Scores, score
from udparse.pipeline.vocabulary import Vocabulary
from udparse.segmentation.segmenter import Kind, Segmenter

if TYPE_CHECKING:
    from conllu import TokenList
    from spacy import Language

SYNTAX = TREE | {"upos"}  # what the network builds on, where it is given
Cells = dict[str, list[Any]]  # by column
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

    @cached_property
    def batcher(self) -> Batcher:
        return Batcher(self.vocabulary, self.architecture)

    @cached_property
    def decoder(self) -> Decoder:
        return Decoder(self.vocabulary, self.architecture)

    @property
    def columns(self) -> frozenset[str]:
        """Those that it has learned."""
        learned = TREE if self.vocabulary.scheme.trees else frozenset()
        if not self.architecture.delexicalized and self.vocabulary.tags != [BLANK]:
            learned |= {"upos"}
        return learned | self.vocabulary.inventory.columns

    def parse(
        self,
        sentences: "str | Iterable[TokenList | Sequence[str]]",
        keep: bool = False,
        confidence: bool = False,
        columns: Iterable[str] | None = None,
        input_format: Kind = "text",
        expand: bool = False,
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
        if expand and (input_format == "tokens" or not isinstance(sentences, str)):
            given = map(self.segmenter.expand, given)
        workers = 1 if self.backend.threaded else default_workers()
        return list(map(to_tokens, self.stream(given, keep, confidence, workers, columns)))

    def to_spacy(self, lang: str = "xx") -> "Language":
        """A spaCy pipeline that analyses raw text. `lang` gives it stop words and the like."""
        if not find_spec("spacy"):
            raise UserError("to_spacy needs spaCy. In udparse's folder: pip install '.[spacy]'")
        from udparse.pipeline.documents import language

        def parse(text: str) -> Iterator[Sentence]:
            return self.stream(self.segmenter.split([text.removeprefix("\ufeff")]))

        return language(parse, lang)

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
        if confidence or (keep and written & TREE) or len(written & TREE) == 1:
            self.require_arc_scorer()
        if confidence and not written & TREE:
            raise UserError("confidence is of heads and labels. Add tree to columns.")
        work = partial(self._annotate, columns=written, keep=keep, confidence=confidence)
        for analysis in map_chunks(work, sentences, workers):
            yield analysis.sentence

    def analyse(self, sentences: Iterable[Sentence], workers: int = 1) -> list[Analysis]:
        """For scoring: nothing is left of the annotation, but for a delexicalised model's tags."""
        hidden = FIELDS.keys() - ({"upos"} if self.architecture.delexicalized else ())
        work = partial(self._annotate, columns=self.columns, keep=False, confidence=False)
        blank = (blanked(sentence, hidden) for sentence in sentences)
        return list(map_chunks(work, blank, workers))

    def require_arc_scorer(self) -> None:
        if not self.vocabulary.scheme.trees:
            raise UserError(
                "confidence and suggest are about trees, and this model was trained on none. "
                "Annotate some heads, and train again."
            )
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

    def _chances(self, given: Sentence, found: Floats) -> list[float]:
        """A head that was given is not in doubt."""
        chances = probability(found, self.calibration)
        if (headed := np.array(given.heads) != NO_HEAD).any():
            chances[headed] = probability(with_certain_head(found), self.calibration)[headed]
        return chances.tolist()

    def _annotate(
        self, sentences: list[Sentence], columns: frozenset[str], keep: bool, confidence: bool
    ) -> list[Analysis]:
        if self.architecture.delexicalized:
            require_tags(sentences)
        scheme = self.vocabulary.scheme
        rewritten = frozenset() if keep else columns
        hidden = rewritten & (SYNTAX | {"feats"})  # the rules read some features
        if not columns & TREE:
            hidden |= TREE
        given = [blanked(sentence, hidden) for sentence in sentences]
        guided = bool(SYNTAX - hidden)
        if TREE - hidden:
            given = [rooted(sentence, scheme.universal) for sentence in given]
            require_completable(given, None if scheme.universal else scheme.roots)

        analyses: dict[int, Analysis] = {}
        # Only features that are written afresh, with the tags and the tree, can gain an ExtPos.
        external = scheme.rules and not scheme.tags and rewritten >= SYNTAX | {"feats"}
        for place, cells, found in self._predict(given, columns, guided, external):
            source = sentences[place]
            chances = self._chances(given[place], found) if confidence else None
            parsed = with_marks(source, filled(source, cells, keep), rewritten, chances)
            analyses[place] = Analysis(parsed, found)
        return [analyses[place] for place in range(len(given))]

    def _predict(
        self, given: list[Sentence], columns: frozenset[str], guided: bool, external: bool
    ) -> Iterator[tuple[int, Cells, Floats]]:
        """Each sentence's place, cells and evidence, the shortest first."""
        spellings, rows = self.batcher.spell(given)
        groups = list(by_length(given))
        batches = (
            self.batcher.batch([given[place] for place in group], rows, guided) for group in groups
        )
        for group, scores in zip(groups, score(self.backend, spellings, batches), strict=True):
            batch = scores.batch
            found = self.decoder.decode(scores, batch, guided, external)
            cells = self._cells(scores, batch.sentences, found, columns)
            if external:
                each = cells["feats"], found.tags, found.relations
                cells["feats"] = list(map(with_external_tag, *each))
            start = 0
            for place in group:
                words = slice(start, start + len(given[place]))
                yield place, {name: cells[name][words] for name in columns}, found.evidence[words]
                start = words.stop

    def _cells(
        self, scores: Scores, given: Sequence[Sentence], found: Prediction, columns: frozenset[str]
    ) -> Cells:
        cells: Cells = {"upos": found.tags, "head": found.heads, "deprel": found.relations}
        inventory = self.vocabulary.inventory
        own = chain.from_iterable(sentence.upos for sentence in given)  # perhaps new to the model
        tags = [tag if kept == BLANK else kept for tag, kept in zip(found.tags, own, strict=True)]
        if "xpos" in columns:
            cells["xpos"] = inventory.xpos_table.cells(scores.labels("xpos"), tags)
        if "feats" in columns:
            cells["feats"] = inventory.feature_table.cells(scores.labels("feats"), tags)
        if "lemma" in columns:
            words = [word for sentence in given for word in sentence.spellings]
            cells["lemma"] = inventory.lemmatiser.lemmatise(words, tags, scores.lemmas)
        return cells
