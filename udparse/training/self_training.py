"""Unannotated text as a corpus, model-labelled by a parser that will then learn from it."""

from collections.abc import Iterator, Sequence
from random import Random

from udparse.corpus.corpus import Corpus
from udparse.corpus.sentence import Sentence
from udparse.pipeline.parser import Parser
from udparse.runs.recipe import SelfTraining

NAME = "text="  # which no corpus of the user's has
SHORTEST, LONGEST = 2, 40  # words of a sentence


def model_labelled(
    parser: Parser, text: Sequence[tuple[str, ...]], options: SelfTraining, seed: int
) -> Corpus:
    """A random sample of the text's distinct sentences, with tags and trees."""
    sample = _sample(text, options.words, Random(seed))
    columns = parser.columns & {"upos", "feats", "head", "deprel"}
    return Corpus.of(NAME, parser.stream(map(Sentence.of, sample), columns=columns))


def _sample(text: Sequence[tuple[str, ...]], words: int, random: Random) -> Iterator[Sequence[str]]:
    usable = list(dict.fromkeys(s for s in text if SHORTEST <= len(s) <= LONGEST))
    random.shuffle(usable)
    for sentence in usable:
        words -= len(sentence)
        if words < 0:
            return
        yield sentence
