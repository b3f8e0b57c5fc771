"""Which supplements a run takes. A run, a dry run and a sweep all ask `choose`."""

from dataclasses import dataclass, field, replace

from udparse.corpus.corpus import Corpus
from udparse.corpus.credits import language
from udparse.corpus.treebank import Treebank, no_training_set, split_of
from udparse.errors import UserError
from udparse.mixing.budget import MOST_SOURCES, share_out
from udparse.mixing.library import Facts, Library
from udparse.mixing.pool import worth_fetching
from udparse.mixing.ranking import Base, Candidate, create_scorer, needs_supplement
from udparse.mixing.request import Request, Supplement
from udparse.mixing.schemes import same_scheme

LARGE = 30_000  # words in trees: such a target trains alone, unless the budget is over twice that


@dataclass
class Choice:
    """Corpora as they are on disk, unread."""

    treebank: Treebank
    supplements: dict[Corpus, Supplement] = field(default_factory=dict)
    ranking: list[Candidate] = field(default_factory=list)  # its top, where a ranking chose
    notes: list[str] = field(default_factory=list)  # the reasons, for the user

    @property
    def score(self) -> float | None:
        return self.ranking[0].score if self.ranking else None


def choose(request: Request, library: Library, base: Base) -> Choice:
    choice = Choice(library.treebank(request.target))
    if isinstance(request.supplements, list):
        choice.supplements = _named(request.supplements, choice.treebank, library)
    else:
        pool = library.pool(choice.treebank, request.pool, request.licences, request.exclude)
        chooser = _Chooser(request, library, base, choice)
        choice.supplements = chooser.best(pool) if request.is_ranked else chooser.all(pool)
    for corpus, each in choice.supplements.items():
        choice.supplements[corpus] = replace(each, cap=each.cap or request.cap)
    return choice


def _named(
    wanted: list[Supplement], target: Treebank, library: Library
) -> dict[Corpus, Supplement]:
    options = {c.files: each for each in wanted for c in library.find_all((each.corpus,))}
    names = tuple(each.corpus for each in wanted)
    corpora = library.find_all(names)
    if any(corpus.name == target.name for corpus in corpora):
        corpora = library.find_all(names, (target.name,))
    return {corpus: options[corpus.files] for corpus in corpora}


class _Chooser:
    """Takes supplements from a pool, and notes why in the choice."""

    def __init__(self, request: Request, library: Library, base: Base, choice: Choice) -> None:
        self.request, self.library, self.base, self.choice = request, library, base, choice
        self.target = library.sample(request.target)
        train = choice.treebank.train
        self.own = library.facts(train) if train else Facts.of(self.target)

    def all(self, pool: list[Corpus]) -> dict[Corpus, Supplement]:
        return {corpus: Supplement(corpus.name) for corpus in pool if self._is_usable(corpus)}

    def best(self, pool: list[Corpus]) -> dict[Corpus, Supplement]:
        request, name, note = self.request, self.target.name, self.choice.notes.append
        if not self.choice.treebank.train:
            way_out = "Or name supplements=, to train on those alone."
            raise UserError(f"{no_training_set(self.choice.treebank)}\n{way_out}")
        tree_words = sum(len(sentence) for sentence in self.target if sentence.has_tree)
        if pool and tree_words >= max(LARGE, request.budget / 2) and not request.target.zero_shot:
            note(f"{name} is large enough to train alone. To mix it, raise budget=.")
            return {}
        if advice := worth_fetching(request.related, [self.choice.treebank.train, *pool]):
            note(advice)
        ranking = self._with_usable_leaders(self._relatives_first(pool))
        if not ranking:
            note(
                f"There is no pool of other treebanks, so {name} takes no supplement. For a pool, "
                "set UD_TREEBANKS to a UD release's folder, name corpora with pool=, or see "
                "`udparse fetch --help`."
            )
            return {}
        best, threshold = ranking[0], create_scorer(request.scorer).threshold
        if not best.same_scheme and not best.recommended:
            note(
                f"No treebank of the pool follows the scheme of {name}, so it takes none. One of "
                "its language can still teach it tags and words: name the language with related=."
            )
            return {}
        self.choice.ranking = ranking[:MOST_SOURCES]
        if not best.recommended:
            note(
                f"Nothing will help: {best.name}, the best of {len(ranking)}, scores "
                f"{best.score:.3f} against a threshold of {threshold:.3f}. Training alone."
            )
            return {}
        chosen = share_out(ranking, threshold, request.budget, self._size)
        for corpus, each in chosen.items():
            warning = " They include its test set: do not score the parser on that."
            note(
                f"Chose {corpus.name} ({corpus.licence or 'no licence stated'}): {each.cap:,} "
                f"words, with weight {each.weight:.2f}.{warning if _has_test(corpus) else ''}"
            )
        return chosen

    def _size(self, corpus: Corpus) -> int:
        return min(self.library.facts(corpus).words, self.request.cap or self.request.budget)

    def _relatives_first(self, pool: list[Corpus]) -> list[Candidate]:
        """The user's word that a language is close counts for more than a score."""
        first, others = [], []
        for candidate in self.library.ranking(self.request, pool, self.base):
            if candidate.same_scheme:
                wanted = language(candidate.corpus) in self.request.related
            else:
                wanted = self._teaches_words(candidate.corpus)
            if wanted:
                first.append(replace(candidate, recommended=True))
            else:
                others.append(candidate)
        # Trees that will help count for more than tags and words alone.
        return sorted(first + others, key=lambda each: (not each.recommended, not each.same_scheme))

    def _teaches_words(self, corpus: Corpus) -> bool:
        """Whether it is worth taking without its trees: it is of the language, or of a relative."""
        train = self.choice.treebank.train
        if not train or self.request.target.zero_shot:
            return False
        return language(corpus) in {language(train), *self.request.related} - {None}

    def _with_usable_leaders(self, ranking: list[Candidate]) -> list[Candidate]:
        """Only those that might be taken are read."""
        needs_one = self.request.target.zero_shot or needs_supplement(self.target, self.base)
        kept: list[Candidate] = []
        for candidate in ranking:
            if needs_one and not kept and candidate.same_scheme:
                candidate = replace(candidate, recommended=True)
            leads = candidate.recommended and len(kept) < MOST_SOURCES
            if not leads or self._is_usable(candidate.corpus):
                kept.append(candidate)
        return kept

    def _is_usable(self, corpus: Corpus) -> bool:
        """Nobody named a pool's corpora, so one that cannot be trained on stops nothing."""
        if objection := self.library.fault(corpus) or self._objection(corpus):
            self.choice.notes.append(f"Skipping {corpus.name}: {objection}")
        return not objection

    def _objection(self, corpus: Corpus) -> str | None:
        facts = self.library.facts(corpus)
        shared = len(facts.texts & self.own.texts)
        if _has_test(corpus) and shared > len(self.own.texts) / 2:
            return "it is the test set that the target was taken from."
        if self.request.withholds_target and shared > len(facts.texts) / 2:
            return "it is a copy of the target, whose trees are withheld."
        is_alike = self.request.target.zero_shot or same_scheme(self.own.relations, facts.relations)
        if not is_alike and not self._teaches_words(corpus):
            return "it follows another scheme than the target."
        return None


def _has_test(corpus: Corpus) -> bool:
    return "test" in map(split_of, corpus.files)
