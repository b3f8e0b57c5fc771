"""Which sentences to correct next: those whose doubtful words are common, and not yet covered."""

import heapq
from collections import Counter
from collections.abc import Iterator, Sequence

from udparse.corpus.identity import sentence_key
from udparse.corpus.sentence import Sentence
from udparse.pipeline.confidence import probability
from udparse.pipeline.parser import Parser

LEFT_AFTER_COVERING = 0.3  # the share of its worth that a word keeps once a chosen sentence has it
OVERHEAD = 3  # in words: what opening a sentence costs, so that fragments do not win


def by_usefulness(
    parser: Parser, sentences: Sequence[Sentence], workers: int = 1
) -> Iterator[Sentence]:
    """The distinct sentences, greedily, by what correcting them would teach for each word read.

    A word is worth the root of the errors that the parser expects on it in all the sentences.
    """
    distinct = list({sentence_key(sentence): sentence for sentence in reversed(sentences)}.values())
    words = [[word.lower() for word in sentence.spellings] for sentence in distinct]
    errors: Counter[str] = Counter()
    for forms, analysis in zip(words, parser.analyse(distinct, workers), strict=True):
        doubts = 1 - probability(analysis.evidence, parser.calibration)
        for form, doubt in zip(forms, doubts.tolist(), strict=True):
            errors[form] += doubt
    worth = {form: expected**0.5 for form, expected in errors.items()}

    def entry(place: int) -> tuple[float, int]:
        gain = sum(worth[form] for form in dict.fromkeys(words[place]))
        return -gain / (len(words[place]) + OVERHEAD), place

    # Worth only falls, so a sentence that is still the best when it is valued again is the best.
    queue = sorted(map(entry, range(len(distinct))))
    while queue:
        fresh = entry(heapq.heappop(queue)[1])
        if queue and fresh > queue[0]:
            heapq.heappush(queue, fresh)
            continue
        for form in set(words[fresh[1]]):
            worth[form] *= LEFT_AFTER_COVERING
        yield distinct[fresh[1]]
