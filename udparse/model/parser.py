"""A network with its vocabulary: sentences in, trees out."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import torch

from udparse.corpus.labels import BLANK, ROOT
from udparse.corpus.marks import marked
from udparse.corpus.sentence import NO_HEAD, Sentence
from udparse.errors import UserError
from udparse.model.batch import Batch, Batcher
from udparse.model.confidence import Floats, probability, with_certain_head
from udparse.model.decoding import Prediction, decode
from udparse.model.limits import require_completable, require_tags, require_within_limits
from udparse.model.network import Network
from udparse.model.pretrained import PretrainedEncoder
from udparse.model.vocabulary import Vocabulary

if TYPE_CHECKING:
    from conllu import TokenList

CHUNK_WORDS = 16_000  # sorted by length together, and each distinct word encoded once
BATCH_WORDS = 1_000  # padding included


class Analysis(NamedTuple):
    sentence: Sentence
    evidence: Floats  # for each word's confidence


@dataclass
class Parser:
    network: Network
    vocabulary: Vocabulary
    calibration: list[float] = field(default_factory=list)
    provenance: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def batcher(self) -> Batcher:
        return Batcher(self.vocabulary, self.network.architecture)

    @cached_property
    def pretrained(self) -> PretrainedEncoder | None:
        name = self.network.architecture.pretrained
        return PretrainedEncoder(name) if name else None

    def parse(
        self,
        sentences: Iterable["TokenList | Sequence[str]"],
        keep: bool = False,
        confidence: bool = False,
    ) -> list["TokenList"]:
        """Tag and parse sentences, each a list of words or a `conllu.TokenList`.

        The words of each result have `form`, `upos`, `head` and `deprel`, as keys and as
        attributes. With `keep`, only the blanks are filled. With `confidence`, each word's
        `misc["Confidence"]` is the probability that its head and label are both right.
        """
        from conllu import TokenList

        from udparse.tokens import USAGE, from_tokens, to_tokens

        if isinstance(sentences, str | TokenList):
            raise UserError(USAGE)
        given = (from_tokens(tokens, number) for number, tokens in enumerate(sentences, 1))
        return list(map(to_tokens, self.stream(given, keep, confidence)))

    def stream(
        self,
        sentences: Iterable[Sentence],
        keep: bool = False,
        confidence: bool = False,
        workers: int = 1,
    ) -> Iterator[Sentence]:
        """The sentences in their order, parsed a chunk at a time by each of `workers` threads."""
        if keep or confidence:
            self.require_arc_scorer()
        for given, analysis in self._analysed(sentences, keep, workers):
            if not confidence:
                yield analysis.sentence
                continue
            found = analysis.evidence
            chances = probability(found, self.calibration)
            if keep:  # the user's own annotation is not in doubt
                headed, labelled = (
                    np.array(given.heads) != NO_HEAD,
                    np.array(given.deprels) != BLANK,
                )
                chances[headed] = probability(with_certain_head(found), self.calibration)[headed]
                chances[headed & labelled] = 1
            yield marked(analysis.sentence, chances.tolist())

    def require_arc_scorer(self) -> None:
        if not self.network.arcs:
            raise UserError(
                "keep, confidence and suggest need arc scores, which recipe=dissertation does not "
                "learn. Train with recipe=default or recipe=quick."
            )

    def analyse(self, sentences: Iterable[Sentence]) -> list[Analysis]:
        """For scoring: the tags are the parser's own, unless it is delexicalised."""
        if not self.network.architecture.delexicalized:
            sentences = (replace(s, upos=(BLANK,) * len(s)) for s in sentences)
        return [analysis for _, analysis in self._analysed(sentences, keep=False, workers=1)]

    def _analysed(
        self, sentences: Iterable[Sentence], keep: bool, workers: int
    ) -> Iterator[tuple[Sentence, Analysis]]:
        if workers == 1:
            for chunk in _chunks(sentences):
                yield from self._annotate(chunk, keep)
            return
        with ThreadPoolExecutor(workers) as pool:
            pending: deque[Future[Iterable[tuple[Sentence, Analysis]]]] = deque()
            for chunk in _chunks(sentences):
                pending.append(pool.submit(self._annotate, chunk, keep))
                if len(pending) > workers + 1:  # so that none waits while this thread reads
                    yield from pending.popleft().result()
            for parsed in pending:
                yield from parsed.result()

    def batch(self, sentences: Sequence[Sentence], rows: dict[str, int], gold: bool) -> Batch:
        batch = self.batcher.batch(sentences, rows, next(self.network.parameters()).device, gold)
        if self.pretrained:
            batch.pretrained = self.pretrained.features(sentences, batch.device)
        return batch

    @torch.inference_mode()
    def _annotate(
        self, sentences: list[Sentence], keep: bool
    ) -> Iterable[tuple[Sentence, Analysis]]:
        if self.network.architecture.delexicalized:
            require_tags(sentences)
        if keep:
            sentences = list(map(_rooted, sentences))
            require_completable(sentences)
        spellings, rows = self.batcher.spell(sentences)
        distinct = self.network.encoder.spell(spellings)
        parsed: dict[int, Analysis] = {}
        places = list(_by_length(sentences))
        groups = [[sentences[place] for place in each] for each in places]
        batches = [self.batch(group, rows, gold=keep) for group in groups]
        for each, group, found in zip(
            places, groups, decode(self.network, distinct, batches), strict=True
        ):
            parsed.update(zip(each, self._filled(group, found, keep), strict=True))
        return [(sentence, parsed[place]) for place, sentence in enumerate(sentences)]

    def _filled(self, given: list[Sentence], found: Prediction, keep: bool) -> Iterator[Analysis]:
        tagging = not self.network.architecture.delexicalized and self.vocabulary.tags != [BLANK]
        tags = np.array(self.vocabulary.tags, object)[found.tags].tolist()
        names = np.array([*self.vocabulary.relations, ROOT], object)
        relations = names[np.where(found.heads == 0, -1, found.relations)].tolist()
        heads, end = found.heads.tolist(), 0
        for sentence in given:
            words = slice(end, end := end + len(sentence))
            upos = tuple(tags[words]) if tagging else sentence.upos
            tree, deprels = tuple(heads[words]), tuple(relations[words])
            if keep:
                upos = _kept(sentence.upos, upos, BLANK)
                tree = _kept(sentence.heads, tree, NO_HEAD)
                deprels = _kept(sentence.deprels, deprels, BLANK)
            parsed = replace(sentence, upos=upos, heads=tree, deprels=deprels)
            yield Analysis(parsed, found.evidence[words])


def _kept(given: tuple[Any, ...], predicted: tuple[Any, ...], blank: Any) -> tuple[Any, ...]:
    return tuple(new if old == blank else old for old, new in zip(given, predicted, strict=True))


def _rooted(sentence: Sentence) -> Sentence:
    """Head 0 and the label `root` each imply the other."""
    heads = tuple(0 if relation == ROOT else NO_HEAD for relation in sentence.deprels)
    deprels = tuple(ROOT if head == 0 else BLANK for head in sentence.heads)
    return replace(
        sentence,
        heads=_kept(sentence.heads, heads, NO_HEAD),
        deprels=_kept(sentence.deprels, deprels, BLANK),
    )


def _chunks(sentences: Iterable[Sentence]) -> Iterator[list[Sentence]]:
    chunk, words = [], 0
    for sentence in sentences:
        require_within_limits(sentence)
        chunk.append(sentence)
        words += len(sentence)
        if words >= CHUNK_WORDS:
            yield chunk
            chunk, words = [], 0
    if chunk:
        yield chunk


def _by_length(sentences: list[Sentence]) -> Iterator[list[int]]:
    """The sentences' places, in batches of like length."""
    lengths = list(map(len, sentences))
    batch: list[int] = []
    for place in np.argsort(lengths, kind="stable").tolist():
        if batch and (len(batch) + 1) * lengths[place] > BATCH_WORDS:
            yield batch
            batch = []
        batch.append(place)
    yield batch
