"""Drawing episodes from many treebanks, balanced by language and by family."""

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from random import Random
from typing import NamedTuple

from udparse.corpus.catalogue import catalogue
from udparse.corpus.corpus import Corpus
from udparse.corpus.sentence import Sentence
from udparse.evidence import lexicon
from udparse.evidence.dictionary import Dictionary
from udparse.evidence.glosses import glosses_of
from udparse.evidence.language import Language, usual_glosses
from udparse.runs.recipe import Episodes
from udparse.training.episodes import disguise, glossing
from udparse.training.episodes.glossing import Word, words_of

LONGEST_SENTENCE = 60
FEWEST_KNOWN_WORDS = 40
LENGTH_SPREAD = 0.04  # of a batch's sentences, among their treebanks' lengths


class Episode(NamedTuple):
    sentences: list[Sentence]  # to be parsed
    language: Language  # what is known of them from other sentences


class Entry(NamedTuple):
    headword: str
    tags: list[str]
    gloss: str
    forms: list[str]


@dataclass
class Source:
    language: str
    family: str
    sentences: list[Sentence]

    def __post_init__(self) -> None:
        lengths = list(map(len, self.sentences))
        self.words = sum(lengths)
        self.by_length = sorted(range(len(lengths)), key=lengths.__getitem__)
        self.ends = list(accumulate(sorted(lengths)))
        glossed = sum(any(glosses_of(sentence)) for sentence in self.sentences)
        self.is_glossed = 2 * glossed > len(self.sentences)

    @classmethod
    def of(cls, corpus: Corpus, sentences: Iterable[Sentence]) -> "Source":
        entry = catalogue().get(corpus.name)
        language, family = (entry.language, entry.family) if entry else (corpus.name, corpus.name)
        usable = [s for s in sentences if s.has_tree and len(s) <= LONGEST_SENTENCE]
        return cls(language, family, usable)

    def place_at(self, quantile: float) -> int:
        """The sentence that this share of the words are in shorter sentences than."""
        return self.by_length[bisect(self.ends, quantile * (self.words - 1))]


class Sampler:
    def __init__(self, options: Episodes, sources: Sequence[Source]) -> None:
        self.options = options
        self.sources = [source for source in sources if source.sentences[1:]]
        self.weights = _balanced(self.sources, options)
        self.by_language: dict[str, list[Sentence]] = defaultdict(list)
        for source in self.sources:
            self.by_language[source.language] += source.sentences
        self.gloss_languages = glossing.GlossLanguages(self.by_language)

    def batch(self, words: int, random: Random) -> list[Episode]:
        """Episodes of about this many words in all, in sentences of like length."""
        count, quantile = max(1, round(words / self.options.words)), random.random()
        sources = random.choices(self.sources, self.weights, k=count)
        return [self._episode(source, words / count, quantile, random) for source in sources]

    def _episode(self, source: Source, words: float, quantile: float, random: Random) -> Episode:
        options = self.options
        known = self._known(source, random)
        asked = _asked(source, known, words, quantile, random)
        sentences = [source.sentences[place] for place in [*known, *asked]]
        if random.random() < options.reordered:
            relations = disguise.movable_relations(random)
            sentences = [disguise.reordered(sentence, relations) for sentence in sentences]
        glosser = glossing.Glosser(self.gloss_languages, source.language, random)
        sentences = self._glossed(source, sentences, glosser, random)
        respell = self._cipher(random)
        language = Language(self.gloss_languages.words)
        if random.random() < options.dictionary:
            entries = _entries(source, sentences, glosser, respell, random)
            dictionary = Dictionary.of(entries, self.gloss_languages.words)
            language = replace(language, dictionary=dictionary)
        sentences = [replace(s, forms=tuple(map(respell, s.forms))) for s in sentences]
        trees, new = sentences[: len(known)], sentences[len(known) :]
        if random.random() < options.unglossed:
            language = replace(language, glossary=usual_glosses(trees))
            new = [glossing.with_layers(s, [""] * len(s), [""] * len(s)) for s in new]
        return Episode(new, language.counting(trees) if trees else language)

    def _known(self, source: Source, random: Random) -> list[int]:
        """The places of the trees that the linguist has so far: a stretch of the treebank."""
        if random.random() < self.options.treeless:
            return []
        ratio = lexicon.MOST_WORDS / FEWEST_KNOWN_WORDS
        wanted = FEWEST_KNOWN_WORDS * ratio ** random.triangular(0, 1, 0.4)
        total = len(source.sentences)
        count = min(1 + int(wanted * total / source.words), total // 2)
        if random.random() < 0.5:
            return random.sample(range(total), count)
        start = random.randrange(total)
        return [place % total for place in range(start, start + count)]

    def _cipher(self, random: Random) -> Callable[[str], str]:
        chance, lower = random.random(), random.random() < 0.2
        if chance < self.options.unrelated:
            return disguise.cipher(1, lower, random)
        if chance < self.options.unrelated + self.options.related:
            return disguise.cipher(random.uniform(0, 0.35), lower, random)
        return str

    def _glossed(
        self, source: Source, sentences: list[Sentence], glosser: glossing.Glosser, random: Random
    ) -> list[Sentence]:
        """With their own glosses, made-up ones or none; and likewise with categories."""
        is_real = source.is_glossed and random.random() < 0.7
        is_made_up = random.random() < self.options.glossed
        missing = random.random() * 0.7 if random.random() < 0.2 else 0
        has_categories = random.random() < self.options.categories
        categorise = glossing.categoriser(random) if has_categories else _nothing
        glossed = []
        for sentence in sentences:
            words = list(words_of(sentence))
            gloss = glosser.gloss if is_made_up else _nothing
            glosses = glosses_of(sentence) if is_real else list(map(gloss, words))
            if missing:
                glosses = [each * (random.random() > missing) for each in glosses]
            glossed.append(glossing.with_layers(sentence, glosses, map(categorise, words)))
        return glossed


def _nothing(_: Word) -> str:
    return ""


def _asked(
    source: Source, known: list[int], words: float, quantile: float, random: Random
) -> list[int]:
    """The places of other sentences than the known ones, near the quantile of length."""
    asked: list[int] = []
    taken, spread = set(known), LENGTH_SPREAD
    words = min(words, source.words / 3)
    while words > 0 and len(taken) < len(source.sentences):
        near = abs(random.gauss(quantile, spread)) % 2
        place = source.place_at(min(near, 2 - near))
        if place in taken:
            spread = min(1.05 * spread, 1)
            continue
        taken.add(place)
        asked.append(place)
        words -= len(source.sentences[place])
    return asked


def _entries(
    source: Source,
    sentences: Sequence[Sentence],
    glosser: glossing.Glosser,
    respell: Callable[[str], str],
    random: Random,
) -> Iterator[Entry]:
    """A dictionary of some of the lemmas, the common ones first, and of others to mislead."""
    others = random.choices(source.sentences, k=len(sentences))
    forms: dict[tuple[str, str], list[str]] = defaultdict(list)
    for sentence in [*sentences, *others]:
        for form, lemma, tag, _, _ in words_of(sentence):
            if tag not in ("PUNCT", "SYM", "X"):
                forms[lemma, tag].append(form)
    coverage, noise = random.uniform(0.05, 0.95), random.uniform(0.02, 0.2)
    has_tags, inflected = random.random() < 0.75, random.choice([0, 0, 0.5, 0.9])
    for (lemma, tag), found in forms.items():
        rarity = 0.15 if tag == "PROPN" else min(len(found), 4) ** 0.7
        if random.random() > (1 - coverage) ** rarity:
            if tag == "AUX" or random.random() < noise:
                tag = random.choice([tag, *glossing.OTHER_TAGS.get(tag, ["NOUN"])])
            tags = [tag, "CCONJ", "SCONJ"] if tag.endswith("CONJ") else [tag]
            listed = list(map(respell, found)) if random.random() < inflected else []
            gloss = "" if has_tags else glosser.stem(lemma, tag, "")
            yield Entry(respell(lemma), tags if has_tags else [], gloss, listed)


def _balanced(sources: Sequence[Source], options: Episodes) -> list[float]:
    """A language counts by a power of its words, and a large family's languages for less."""
    words: Counter[str] = Counter()
    for source in sources:
        words[source.language] += source.words
    weights, families = [], defaultdict[str, float](float)
    for source in sources:
        total = words[source.language]
        weight = min(total, options.most_words) ** options.size_exponent * source.words / total
        weights.append(weight * (options.glossed_weight if source.is_glossed else 1))
        families[source.family] += weight
    smallest = sum(families.values()) / len(families)  # no smaller family is raised
    sizes = [max(families[source.family] / smallest, 1) for source in sources]
    return [w * size**-options.family_exponent for w, size in zip(weights, sizes, strict=True)]
