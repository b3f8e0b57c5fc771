"""The study's targets and candidates, fixed before any training. It reads train files only."""

from dataclasses import dataclass
from functools import cached_property
from random import Random

from benchmarks.measure import WORK, Table
from udparse.corpus.corpus import Corpus
from udparse.corpus.mixture import subsample
from udparse.corpus.treebank import find, on_disk
from udparse.files import write_text
from udparse.ranking import rank

SMALL, MEDIUM, TEST_WORDS, CAP, CANDIDATES = 400, 3000, 6000, 24_000, 12
FAVOURITES = 9  # of the candidates, at most
SIZES = {
    SMALL: "cs_fictree ug_udt fi_tdt fa_seraji nl_lassysmall mt_mudt lv_lvtb tr_boun ru_gsd "
    "id_gsd es_gsd ko_kaist ta_ttb sv_talbanken ja_gsd",
    MEDIUM: "lt_alksnis de_gsd",
}
REPORTED = ["hsb_ufal", "kk_ktb", "kmr_mg", "bxr_bdt", "olo_kkpp"]  # never targets here
WHOLE = ["mt_mudt", "ug_udt", "te_mtg"]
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

    def candidates(self) -> list[str]:
        """Kept in a table once chosen, so that refitting a scorer does not move the grid."""
        if not (table := Table("study-grid")).rows(target=self.name):
            table.add(target=self.name, candidates=",".join(self._chosen()))
        return table.rows(target=self.name)[0]["candidates"].split(",")

    def _chosen(self) -> list[str]:
        """Each scorer's first choice, then its next two and random ones, of other languages.

        Only a random one can be tiny: KLcpos3's smoothing would put those first for any target.
        """
        large = [corpus for corpus in self.pool if corpus.name not in REPORTED]
        scorers = [{"name": name} for name in ("gain", "cosine_ttr", "klcpos3", "supplement_size")]
        scorers.append({"name": "sameness", "language": language(self.name)})
        rankings = [[c.name for c in rank(self.splits["train"], large, s, 1)] for s in scorers]
        chosen = list(dict.fromkeys(ranking[0] for ranking in rankings))
        runners_up = [ranking[place] for place in (1, 2) for ranking in rankings]
        others = Random(self.name).sample(sorted(c.name for c in self.pool), len(self.pool))
        for names, most in (runners_up, FAVOURITES), (others, CANDIDATES):
            for name in names:
                if len(chosen) < most and language(name) not in map(language, chosen):
                    chosen.append(name)
        return chosen


TARGETS = [Target(name, words) for words, names in SIZES.items() for name in names.split()]
