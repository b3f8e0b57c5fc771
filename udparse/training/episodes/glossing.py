"""Glosses and categories for treebanks that have none, as some project might have written them.

A lemma is glossed by any word of the gloss language that has its tag. The meaning is wrong, but
the network reads only what kind of word a gloss is.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import accumulate
from random import Random

from udparse.corpus.labels import BLANK, TAGS, universal
from udparse.corpus.sentence import LAYERS, Sentence
from udparse.evidence.glosses import GlossWords, analyse, glosses_of, label_spellings
from udparse.training.episodes.disguise import cipher

GLOSS_LANGUAGES = {
    "English": 6,
    "French": 1.5,
    "Spanish": 1,
    "Portuguese": 1,
    "Russian": 1.5,
    "Indonesian": 1,
}  # and how often each is used
OPEN = frozenset({"NOUN", "VERB", "ADJ", "ADV"})
UNGLOSSED = frozenset({"PROPN", "PUNCT", "SYM", "X"})
# What a word may be glossed by, where the gloss language has no such word of its tag.
OTHER_TAGS = {
    "VERB": ["ADJ", "ADJ", "NOUN"],
    "ADJ": ["NOUN", "VERB"],
    "ADV": ["ADJ", "ADP", "NOUN"],
    "NOUN": ["ADJ", "VERB", "ADV"],
    "AUX": ["VERB"],
    "ADP": ["NOUN", "ADV"],
    "PART": ["ADV", "ADV", "CCONJ", "INTJ"],
    "SCONJ": ["ADP", "ADV"],
    "DET": ["PRON"],
    "PRON": ["DET"],
    "INTJ": ["ADV"],
}
# Labels that gloss a function word, if its features give none.
FUNCTIONS = {
    "ADP": "LOC LOC LOC DAT DAT GEN GEN POSS ACC ERG ABL ALL COM INS BEN OBL PREP POSTP OBJ",
    "AUX": "COP AUX PST PST FUT FUT PFV PFV IPFV IPFV PROG PRF PRS HAB IRR SBJV NEG PASS COND IMP",
    "PART": "NEG Q FOC TOP EMPH EMPH PTCL PTCL EVID QUOT ADD INT INF CNTR",
    "SCONJ": "COMP COMP REL SUB SUB COND PURP QUOT NMLZ CVB SEQ SS DS",
    "CCONJ": "CONJ ADD LNK SEQ",
    "DET": "DEF DEF INDF DEM ART DET PROX DIST PL",
    "PRON": "DEM PRO REL REFL ANAPH 3SG 3PL 1SG 2SG",
    "INTJ": "INTJ HES IDEO",
}
DERIVATIONS = {"VERB": "CAUS APPL TR INTR ITER MID TH REAL RED", "NOUN": "DIM NMLZ CLF TOP FOC RED"}
# The features that UD's value alone does not name.
FEATURE_LABELS = {
    "Aspect=Imp": "IPFV",
    "Tense=Imp": "IPFV",
    "Definite=Ind": "INDF",
    "Mood=Sub": "SBJV",
    "VerbForm=Part": "PTCP",
    "PronType=Int": "Q",
    "Poss=Yes": "POSS",
    "Reflex=Yes": "REFL",
    "Voice=Pass": "PASS",
    "Clusivity=In": "INCL",
    "Clusivity=Ex": "EXCL",
    **dict.fromkeys(["PronType=Prs", "PronType=Ind", "Polarity=Pos", "Degree=Pos"], ""),
    "Gender=Com": "",
}
CATEGORIES = {
    "NOUN": "n n noun nom s",
    "PROPN": "nprop pn npr propn n name",
    "VERB": "v v verb vt vi",
    "AUX": "aux cop v part tam",
    "ADJ": "adj adj a adjective",
    "ADV": "adv adv adverb",
    "PRON": "pro pron pers pronoun dem",
    "DET": "det dem art quant",
    "NUM": "num cardnum numeral",
    "ADP": "prep post postp adp p",
    "CCONJ": "conj conn coordconn cnj",
    "SCONJ": "conj subordconn comp sub rel",
    "PART": "prt part ptcl particle",
    "INTJ": "interj intj ideo",
}

Word = tuple[str, str, str, str, str]  # form, lemma, tag, features, relation


class GlossLanguages:
    """The words of the gloss languages, by their tags."""

    def __init__(self, by_language: Mapping[str, Sequence[Sentence]]) -> None:
        self._choices: dict[tuple[str, ...], tuple[list[str], list[float]]] = {}
        tagged: Counter[tuple[str, str]] = Counter()
        for language, sentences in by_language.items():
            tagged.update(_glossed_words(sentences))
            if language in GLOSS_LANGUAGES:
                self._add(language, sentences, tagged)
        self.names = [name for name in GLOSS_LANGUAGES if name in by_language]
        self.words = GlossWords.count(tagged)

    def choose(self, language: str, tag: str, relation: str, random: Random) -> str:
        """A word with this tag and, if it is a function word, with this relation."""
        choices = self._choices.get((language, tag, relation)) or self._choices.get((language, tag))
        return random.choices(choices[0], cum_weights=choices[1])[0] if choices else ""

    def _add(
        self, language: str, sentences: Sequence[Sentence], tagged: Counter[tuple[str, str]]
    ) -> None:
        groups: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
        for sentence in sentences:
            for form, lemma, tag, _, relation in words_of(sentence):
                if tag in TAGS - UNGLOSSED and form.isalpha():
                    tagged.update({(form.lower(), tag), (lemma.lower(), tag)})
                    groups[language, tag][lemma.lower()] += 1
                    if tag not in OPEN:
                        groups[language, tag, relation][form.lower()] += 1
        for group, counts in groups.items():
            weights = accumulate(count**0.8 for count in counts.values())
            self._choices[group] = list(counts), list(weights)


class Glosser:
    """One project's habits."""

    def __init__(self, languages: GlossLanguages, own_language: str, random: Random) -> None:
        self.languages, self.random = languages, random
        names = languages.names or [""]
        (self.language,) = random.choices(names, [GLOSS_LANGUAGES.get(n, 1) for n in names])
        self.translates = own_language != self.language
        self.unknown_share = 1 if random.random() < 0.08 else random.uniform(0.05, 0.4)
        self.label_share = random.choice([0, 0.3, 0.6, 0.9, 0.9])
        self.function_share = random.uniform(0.1, 0.9) if self.label_share else 0.1
        self.spell = random.choice([str.upper] * 5 + [str.lower, str.title])
        self.punctuation = random.choice(["", "", "", "{}", "PUNCT"])
        self.unknown = cipher(1, lower=True, random=random)
        self.gloss = cache(self._gloss)
        self.stem, self.chance = cache(self._stem), cache(lambda *_: random.random())

    def _gloss(self, word: Word) -> str:
        form, lemma, tag, features, relation = word
        if tag == "PUNCT":
            return self.punctuation.format(form)
        stem = self.stem(lemma, tag, "" if tag in OPEN else relation)
        labels = [
            label
            for name, label in _labels(features)
            if self.chance(name, tag) < (self.label_share if stem else 0.9)
        ]
        if tag in DERIVATIONS and self.random.random() < self.label_share / 5:
            labels.insert(0, self.random.choice(DERIVATIONS[tag].split()))
        if not stem and (not labels or tag in ("ADP", "SCONJ") or self.chance(lemma) < 0.3):
            functions = FUNCTIONS.get(tag, tag).split()
            labels.insert(0, functions[int(self.chance(lemma, tag) * len(functions))])
        prefixes = labels[:1] if self.chance("prefixing") < 0.3 else []
        parts = [*map(self.spell, prefixes), stem, *map(self.spell, labels[len(prefixes) :])]
        clitic = "=" if not stem and self.chance("clitics") < 0.2 > self.chance(form) / 3 else ""
        return clitic + "-".join(filter(None, parts))

    def _stem(self, lemma: str, tag: str, relation: str) -> str:
        """Empty for a word that is glossed by labels alone."""
        random = self.random
        if tag in UNGLOSSED:
            return self.unknown(lemma).title() if tag == "PROPN" else self.unknown(lemma)
        if tag in FUNCTIONS and random.random() < self.function_share:
            return ""
        if (tag in OPEN or self.unknown_share == 1) and random.random() < self.unknown_share:
            return self.unknown(lemma)
        if not self.translates:
            return lemma.lower()
        if tag in OTHER_TAGS and random.random() < (0.07 if tag in OPEN else 0.25):
            tag = random.choice(OTHER_TAGS[tag])
        stem = self.languages.choose(self.language, tag, relation, random)
        if tag in OPEN and random.random() < 0.08:  # as in go.out and younger.brother
            other = random.choice(["ADP", "ADV", "NOUN"]) if tag == "VERB" else "ADJ"
            more = self.languages.choose(self.language, other, "", random)
            stem = f"{stem}.{more}" if tag == "VERB" else f"{more}.{stem}"
        return stem or self.unknown(lemma)


def categoriser(random: Random) -> Callable[[Word], str]:
    """Either a project's parts of speech, or word classes as unannotated text would give them."""
    named = random.random() < 0.5
    noise = random.uniform(0.02, 0.15) if named else random.uniform(0.1, 0.5)
    names = {tag: random.choice(spellings.split()) for tag, spellings in CATEGORIES.items()}

    @cache
    def cluster(tag: str, kind: str) -> str:
        return f"{tag} {random.randrange(12 if tag in ('NOUN', 'VERB') else 3)}"

    def category(word: Word) -> str:
        form, _, tag, features, _ = word
        if form not in chosen:
            if random.random() < noise:
                tag = random.choice([*OPEN_AND_NAMES, *OTHER_TAGS.get(tag, [])])
            chosen[form] = names.get(tag, "") if named else cluster(tag, features or form)
        return chosen[form]

    chosen: dict[str, str] = {}
    return category


OPEN_AND_NAMES = ["NOUN", "NOUN", "VERB", "ADJ", "ADV", "PROPN"]


def words_of(sentence: Sentence) -> Iterable[Word]:
    pairs = zip(sentence.forms, sentence.lemmas, strict=True)
    lemmas = [form if lemma == BLANK else lemma for form, lemma in pairs]
    relations = map(universal, sentence.deprels)
    return zip(sentence.forms, lemmas, sentence.upos, sentence.feats, relations, strict=True)


def with_layers(sentence: Sentence, glosses: Iterable[str], categories: Iterable[str]) -> Sentence:
    """With these and nothing else in MISC."""
    gloss_key, category_key = LAYERS["gloss"], LAYERS["category"]
    pairs = zip(glosses, categories, strict=True)
    misc = (f"{gloss_key}={gloss}|{category_key}={category}" for gloss, category in pairs)
    return replace(sentence, misc=tuple(misc))


@cache
def _labels(features: str) -> list[tuple[str, str]]:
    """Each feature's name and the label of its value, with person just before number."""
    labels = []
    for feature in features.split("|"):
        name, _, value = feature.partition("=")
        label = FEATURE_LABELS.get(feature, label_spellings().get(value.lower()))
        if label and name.endswith("[psor]"):
            labels.append(("Poss", "POSS"))
        if label:
            labels.append((name, label))
    order = {"Person": 1, "Number": 2, "Case": 3}
    return sorted(labels, key=lambda pair: order.get(pair[0], 0))


def _glossed_words(sentences: Iterable[Sentence]) -> Iterable[tuple[str, str]]:
    """The real glosses that are one word, each with its tag, and each distinct form once."""
    glossed = {
        (form, gloss, tag)
        for sentence in sentences
        for form, gloss, tag in zip(
            sentence.forms, glosses_of(sentence), sentence.upos, strict=True
        )
        if gloss and tag in TAGS - UNGLOSSED
    }
    for _, gloss, tag in glossed:
        if len(words := analyse(gloss).words) == 1:
            yield words[0], tag
