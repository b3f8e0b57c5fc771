"""ONNX Runtime beside torch: the parses that differ, and the time to answer one sentence.

python -m benchmarks.backends PANEL     # a folder of treebanks

The base model parses the test sets as it is. It doubts more than a trained model does, so rounding
has more chances to change its mind.
"""

import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import udparse
from benchmarks import inputs, speed
from benchmarks.measure import Table
from udparse.corpus.treebank import find
from udparse.display import print_table
from udparse.evaluation.scores import add_up, count, percentages
from udparse.nn import store
from udparse.nn.devices import torch_threads
from udparse.pipeline.parser import Parser

AGREEMENT, LATENCY = Table("backends"), Table("latency")
LARGE = "fr_sequoia", "ko_gsd", "en_lines"
WORDS = range(18, 23)  # in a sentence that is timed


def compare(fast: Parser, slow: Parser, name: str) -> None:
    treebank = find(name)
    if AGREEMENT.rows(treebank=treebank.name):
        return
    gold = treebank.test.sentences
    parses = [[each.sentence for each in parser.analyse(gold)] for parser in (fast, slow)]
    onnx, torch = (percentages(add_up(map(count, gold, parsed)))["las"] for parsed in parses)
    differing = sum(one != other for one, other in zip(*parses, strict=True))
    row = {"sentences": len(gold), "differing": differing, "onnx_las": onnx, "torch_las": torch}
    AGREEMENT.add(treebank=treebank.name, **row)


def time_one_sentence(backend: str, parser: Parser) -> None:
    """The median, over sentences that the parser meets for the first time."""
    chosen = [sentence for sentence in inputs.sentences(40_000) if len(sentence) in WORDS]
    kinds = {"text": [s.text for s in chosen[::2]], "words": [[s.forms] for s in chosen[1::2]]}
    for kind, sentences in kinds.items():
        if not LATENCY.rows(backend=backend, given=kind):
            seconds = []
            for sentence in sentences:
                start = time.process_time()
                parser.parse(sentence)
                seconds.append(time.process_time() - start)
            LATENCY.add(backend=backend, given=kind, milliseconds=1000 * median(seconds))


def main(panel: str) -> None:
    with torch_threads(1), tempfile.TemporaryDirectory() as folder:
        time_one_sentence("onnx", udparse.load(speed.model("default"), "cpu"))
        time_one_sentence("torch", store.load(speed.model("default"), "cpu"))
        slow = store.load("base", "cpu")
        store.save(slow, Path(folder))
        fast = udparse.load(folder, "cpu")
        for name in *map(str, sorted(Path(panel).glob("UD_*"))), *LARGE:
            compare(fast, slow, name)
    print_table(AGREEMENT.rows())
    print_table(LATENCY.rows())


if __name__ == "__main__":
    main(*sys.argv[1:])
