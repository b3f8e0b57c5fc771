"""The study's targets and candidates, fixed before any training. It reads train files only."""

from dataclasses import dataclass
from functools import cached_property
from random import Random

from benchmarks.measure import WORK
from udparse.corpus.corpus import Corpus
from udparse.corpus.mixture import subsample
from udparse.corpus.treebank import find, on_disk
from udparse.files import write_text
from udparse.ranking import rank

SMALL, MEDIUM, TEST_WORDS, CAP, CANDIDATES = 400, 3000, 6000, 3000, 12
SIZES = {
    SMALL: "cs_fictree ug_udt fi_tdt fa_seraji nl_lassysmall mt_mudt lv_lvtb tr_boun ru_gsd "
    "id_gsd es_gsd ko_kaist ta_ttb sv_talbanken ja_gsd",
    MEDIUM: "lt_alksnis de_gsd",
}
REPORTED = ["hsb_ufal", "kk_ktb", "kmr_mg", "bxr_bdt", "olo_kkpp"]  # never targets here
MIXED = {"qtd": ("tr", "de")}  # code switching: these languages are in it too


def language(treebank: str) -> str:
    return treebank.partition("_")[0]


@dataclass(frozen=True)
class Target:
    name: str
    words: int

    @cached_property
    def splits(self) -> dict[str, Corpus]:
        """A sample to train on, and other sentences of the same treebank to test on."""
        files = {s: WORK / "study" / f"{self.name}-{s}.conllu" for s in ("train", "test")}
        if not files["test"].exists():
            whole = find(self.name).train
            train = subsample(whole, 0, None, self.words)
            seen = {sentence.forms for sentence in train}
            others = Corpus.of(self.name, (s for s in whole if s.forms not in seen))
            for split, corpus in ("train", train), ("test", subsample(others, 0, None, TEST_WORDS)):
                write_text(files[split], "".join(sentence.to_conllu() for sentence in corpus))
        return {split: Corpus(self.name, [file]) for split, file in files.items()}

    @cached_property
    def pool(self) -> list[Corpus]:
        own = language(self.name)
        return [
            treebank.train
            for name, treebank in on_disk().items()
            if own not in (language(name), *MIXED.get(language(name), ()))
        ]

    @property
    def rivals(self) -> dict[str, dict[str, str]]:
        """The scorers that were there before the study, with their options."""
        named = {name: {"name": name} for name in ("cosine_ttr", "klcpos3", "supplement_size")}
        return named | {"sameness": {"name": "sameness", "language": language(self.name)}}

    def candidates(self) -> list[str]:
        """Each scorer's two favourites, then random ones, all of different languages.

        Only a random one can be tiny: KLcpos3's smoothing would put those first for any target.
        """
        large = [corpus for corpus in self.pool if corpus.name not in REPORTED]
        families = ({"name": "cosine", "family": family} for family in ("chars", "pos_arcs"))
        rankings = [
            [candidate.name for candidate in rank(self.splits["train"], large, scorer, 1)]
            for scorer in (*self.rivals.values(), *families)
        ]
        others = Random(self.name).sample(sorted(c.name for c in self.pool), len(self.pool))
        chosen: dict[str, str] = {}
        for name in *(ranking[place] for place in (0, 1) for ranking in rankings), *others:
            chosen.setdefault(language(name), name)
        return list(chosen.values())[:CANDIDATES]


TARGETS = [Target(name, words) for words, names in SIZES.items() for name in names.split()]
