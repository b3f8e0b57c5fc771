"""Words and sentences F1 by the official scorer, from each test set's text joined with spaces.

python -m benchmarks.segmentation                # every system but udpipe
python -m benchmarks.segmentation udpipe         # its own 100 epochs: nine minutes a treebank

A size of 25 means the first 25 sentences of the training set. `udpipe_full` is the tokenizer of
UDPipe's whole pipeline, and is measured once that is in runs/benchmarks/udpipe_full-TREEBANK.
"""

import re
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import regex
from udtools import udeval

from benchmarks import peers
from benchmarks.measure import WORK, Table
from udparse.corpus.sentence import Sentence
from udparse.corpus.treebank import find
from udparse.segmentation.segmenter import Segmenter

TREEBANKS = "fr_partut", "tr_imst", "ta_ttb", "lt_hse", "ug_udt", "mt_mudt"
FEW, FEW_EPOCHS = 25, 8
SIZES = {
    "udparse": (0, FEW, "all"),
    "punctuation": (0,),
    f"udpipe_{FEW_EPOCHS}_epochs": (FEW,),
    "udpipe": (FEW,),
    "udpipe_full": ("all",),
}
System = Callable[[str], str]  # from text to CoNLL-U


def conllu(sentences: Iterable[Sentence]) -> str:
    return "".join(sentence.to_conllu() for sentence in sentences)


def at_punctuation(text: str) -> str:
    """Each punctuation mark is a word. A stop, `!` or `?` before a space ends a sentence."""
    sentences = regex.split(r"(?<=\p{Sentence_Terminal}) ", text)
    return conllu(Sentence.of(regex.findall(r"\p{P}|[^\p{P}\s]+", s)) for s in sentences)


def udpipe(system: str, code: str, train: Sequence[Sentence]) -> System | None:
    model = WORK / (f"{system}-{FEW}-{code}" if len(train) == FEW else f"{system}-{code}")
    source, output = WORK / "segmentation.in", WORK / "segmentation.out"
    if len(train) == FEW and not model.exists():
        source.write_text(conllu(train), encoding="utf-8")
        options = "" if system == "udpipe" else f"epochs={FEW_EPOCHS}"
        peers.train_udpipe(model, source, None, options, "none", "none")

    def segment(text: str) -> str:
        source.write_text(text, encoding="utf-8")
        peers.udpipe_tokenizer_predict(model, source, output)
        return output.read_text(encoding="utf-8")

    return segment if model.exists() else None


def trained(system: str, code: str, train: Sequence[Sentence]) -> System | None:
    if system == "udparse":
        segmenter = Segmenter.learn(train, seed=0)
        return lambda text: conllu(segmenter.split([text]))
    return at_punctuation if system == "punctuation" else udpipe(system, code, train)


def scores(gold: Path, found: str) -> dict[str, float]:
    """The scorer wants trees, so each word is given the one before it as its head."""
    word = re.compile(r"^([0-9]+)((?:\t[^\t]*){5})\t_", re.MULTILINE)
    path = WORK / "segmentation.out"
    path.write_text(word.sub(lambda w: f"{w[1]}{w[2]}\t{int(w[1]) - 1}", found), encoding="utf-8")
    result = udeval.evaluate(*(udeval.load_conllu_file(str(file)) for file in (gold, path)))
    return {name.lower(): 100 * result[name].f1 for name in ("Tokens", "Words", "Sentences")}


def main(systems: Sequence[str]) -> None:
    WORK.mkdir(parents=True, exist_ok=True)
    table = Table("segmentation")
    for code in TREEBANKS:
        treebank = find(code)
        text = " ".join(sentence.metadata["text"] for sentence in treebank.test)
        for system, size in [(name, n) for name in systems for n in SIZES[name]]:
            row = {"treebank": code, "system": system, "size": size}
            if table.rows(**row):
                continue
            train = treebank.train.sentences[: None if size == "all" else size]
            start = time.process_time()
            if segment := trained(system, code, train):
                seconds = time.process_time() - start if system == "udparse" else ""
                found = scores(treebank.test.files[0], segment(text))
                table.add(**row, **found, training_cpu_seconds=seconds)


if __name__ == "__main__":
    main(sys.argv[1:] or [system for system in SIZES if system != "udpipe"])
