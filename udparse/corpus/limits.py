"""What a parser refuses: input past its limits, and annotation that no tree can keep."""

from collections.abc import Collection, Iterable

from udparse.corpus.checks import require_sound, root_problems
from udparse.corpus.corpus import Corpus
from udparse.corpus.labels import BLANK
from udparse.corpus.marks import without_guesses
from udparse.corpus.reader import Problem
from udparse.corpus.sentence import NO_HEAD, Sentence
from udparse.corpus.trees import tree_problems
from udparse.errors import UserError

MOST_WORDS = 2_000
MOST_CHARACTERS = 100_000


def load(corpus: Corpus) -> None:
    """Read a corpus whole, and refuse it unless a parser can learn from it or be scored on it."""
    require_sound(corpus)
    corpus.sentences = without_guesses(corpus.name, corpus.sentences)
    for sentence in corpus.sentences:
        require_within_limits(sentence)


def require_within_limits(sentence: Sentence) -> None:
    if len(sentence) > MOST_WORDS:
        cause = f"{len(sentence):,} words in one sentence. The limit is {MOST_WORDS:,}: split it."
        raise UserError(str(Problem.at(sentence.place(), sentence.comments, cause)))
    longest = max(sentence.forms, key=len)
    if len(longest) > MOST_CHARACTERS:
        cause = f"{len(longest):,} characters in one word. The limit is {MOST_CHARACTERS:,}."
        place = sentence.place(sentence.forms.index(longest))
        raise UserError(str(Problem.at(place, sentence.comments, cause)))


def require_tags(sentences: Iterable[Sentence]) -> None:
    for sentence in sentences:
        if not sentence.has_tags:
            cause = "this word has no UPOS tag, and a delexicalised parser reads nothing else."
            place = sentence.place(sentence.upos.index(BLANK))
            raise UserError(str(Problem.at(place, sentence.comments, cause)))


def require_completable(sentences: Iterable[Sentence], roots: Collection[str] | None) -> None:
    """`roots` are the labels that another scheme than UD gives to the root."""
    if problems := [f"  {problem}" for s in sentences for problem in _conflicts(s, roots)]:
        raise UserError("\n".join(["No tree can keep this annotation:", *problems]))


def _conflicts(sentence: Sentence, roots: Collection[str] | None) -> list[Problem]:
    problems = list(tree_problems(sentence))
    if roots is None:
        problems += root_problems(sentence)
    arcs = zip(sentence.heads, sentence.deprels, strict=True)
    headless = {relation for head, relation in arcs if head == NO_HEAD}
    if not problems and 0 not in sentence.heads and headless.isdisjoint([BLANK, *(roots or ())]):
        cause = "every word has a head or a label that rules it out as the root."
        problems.append(Problem.at(sentence.place(), sentence.comments, cause))
    return problems
