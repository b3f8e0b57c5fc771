"""What a supplement still adds to the base model, on dev sets.

python -m benchmarks.base_pool BASE_FOLDER "what differs in it" ["recipe.KEY=VALUE" [TARGET ...]]

It prints how the gain follows that predicted for a start from nothing, for `defaults/base.json`.
"""

import sys
import time
from collections.abc import Iterator

import numpy as np

from benchmarks.base import dev_scores, trained, training
from benchmarks.evidence import PANEL, UD, small_treebank
from benchmarks.measure import Table, commit
from udparse.corpus.corpus import Corpus
from udparse.corpus.mixture import Mixture, subsample
from udparse.corpus.treebank import Treebank, find_treebanks
from udparse.display import print_table
from udparse.pipeline.folder import describe, find_model
from udparse_metrics.gain import Gain

WORDS = 24_000  # of a supplement, as in the study
# Each target's nearest relatives on disk, some of which the base has not seen, and a stranger.
CANDIDATES = {
    "bho_bhtb": ["hi_pud"],
    "mdf_jr": ["myv_jr", "fi_tdt"],
    "br_keb": ["ga_idt", "fr_sequoia"],
    "kpv_lattice": ["myv_jr"],
    "say_autogramm": ["ha_southernautogramm"],
    "bm_crb": ["tr_imst"],
    "pl_lfg": ["pl_pdb", "cs_fictree", "sk_snk"],
    "it_isdt": ["it_partut", "es_gsd", "fr_sequoia"],
}
TABLE = Table("base-pool")


def dev_las(base: str, variant: str, treebank: Treebank, supplements: list[Corpus]) -> float:
    mixture = Mixture(treebank.train, supplements, [1.0] * len(supplements))
    parser = trained(training(base, variant), mixture)
    return dev_scores(parser, treebank)["las"]


def measure(base: str, name: str, variant: str, targets: list[str]) -> None:
    on_disk = {treebank.name: treebank for treebank in find_treebanks([str(UD)])}
    known = {corpus["name"] for corpus in describe(find_model(base))["provenance"]["corpora"]}
    for target in targets:
        key = {"base": name, "variant": variant, "target": target}
        if TABLE.rows(**key):
            continue
        treebank = PANEL.get(target) or small_treebank(on_disk[target])
        alone = dev_las(base, variant, treebank, [])
        for candidate in CANDIDATES[target]:
            whole, start = on_disk[candidate].corpus, time.process_time()
            las = dev_las(base, variant, treebank, [subsample(whole, 0, None, WORDS)])
            row = {"supplement": candidate, "in_base": int(candidate in known), "alone": alone}
            row |= {"gain": las - alone, "predicted": Gain().score(treebank.train, whole)}
            TABLE.add(commit=commit(), **key, **row, cpu_seconds=time.process_time() - start)


def fitted(name: str, variant: str) -> Iterator[dict[str, object]]:
    """gain = share * predicted - offset, for supplements that the base has seen and the others."""
    for kind, in_base in ("seen", 1), ("unseen", 0):
        rows = TABLE.rows(base=name, variant=variant, in_base=in_base)
        predicted, gain = (np.array([float(r[k]) for r in rows]) for k in ("predicted", "gain"))
        share, intercept = np.polyfit(predicted, gain, 1)
        error = np.sqrt(np.mean((gain - share * predicted - intercept) ** 2))
        yield {"kind": kind, "pairs": len(rows), "share": share, "offset": -intercept, "rms": error}


if __name__ == "__main__":
    base, name, variant, *targets = [*sys.argv[1:], *[""] * (len(sys.argv) == 3)]
    measure(base, name, variant, targets or list(CANDIDATES))
    print_table(list(fitted(name, variant)))
