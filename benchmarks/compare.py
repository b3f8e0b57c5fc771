"""udparse beside UDPipe 1.4 and spaCy, one thread each, on the same files.

python -m benchmarks.compare training     # accuracy and training time; about two CPU hours
python -m benchmarks.compare prediction   # whole processes, one after another, on an idle machine
"""

import sys
from pathlib import Path
from statistics import median

from benchmarks.accuracy import run_folder, trained
from benchmarks.measure import WORK, Cost, Table, measure
from udparse.corpus.reader import read
from udparse.corpus.treebank import find, on_disk
from udparse.display import print_table
from udparse.evaluation.scores import add_up, count, percentages

TREEBANKS = ("mt_mudt", "ug_udt", "fr_partut")
PEERS, CONDITIONS = ("udpipe", "spacy"), ("trees", "quick")
TIMED = "fr_partut"  # whose models parse the English files
REPEATS = 3


def peer_row(peer: str, name: str) -> dict[str, str]:
    table, treebank, model = Table("peers"), find(name), WORK / f"{peer}-{name}"
    if not table.rows(system=peer, treebank=name):
        train, dev = treebank.train.files[0], treebank.dev.files[0]
        cost = measure("benchmarks.peers", peer, "train", model, train, dev)
        add_peer_row(peer, name, cost)
    return table.rows(system=peer, treebank=name)[0]


def add_peer_row(peer: str, name: str, cost: Cost) -> None:
    test, parsed = find(name).test, WORK / "parsed.conllu"
    measure("benchmarks.peers", peer, "predict", WORK / f"{peer}-{name}", test.files[0], parsed)
    system = read(parsed)  # unchecked: spaCy may give a sentence several roots
    scores = percentages(add_up(map(count, test, system)))
    scores = {key: scores[key] for key in ("las", "uas", "upos")}
    spent = {"cpu_seconds": cost.cpu_seconds, "megabytes": cost.megabytes}
    Table("peers").add(system=peer, treebank=name, **scores, **spent)


def training() -> None:
    rows = []
    for name in TREEBANKS:
        found = {peer: peer_row(peer, name) for peer in PEERS}
        found |= {condition: trained(condition, name) for condition in CONDITIONS}
        for system, row in found.items():
            figures = {key: float(row[key]) for key in ("las", "upos", "cpu_seconds", "megabytes")}
            ratio = figures["cpu_seconds"] / float(found["udpipe"]["cpu_seconds"])
            rows.append({"treebank": name, "system": system, **figures, "time / UDPipe's": ratio})
    print_table(rows)


def prediction() -> None:
    english = [t.whole for code, t in on_disk().items() if code.startswith("en_")]
    sentences = [sentence for corpus in english for sentence in corpus]
    inputs = {"one sentence": sentences[:1], "English": sentences, "English x10": sentences * 10}
    jobs = [
        *((system, "English") for system in (*PEERS, "udparse", "udparse, 2 threads")),
        ("udparse", "one sentence"),
        ("udparse, 2 threads", "one sentence"),
        ("udparse", "English x10"),
    ]
    table, source, output = Table("prediction"), WORK / "input.conllu", WORK / "parsed.conllu"
    for system, size in jobs:
        if not table.rows(system=system, input=size):
            # A sentence at a time: a child's peak memory is never less than this process's.
            with source.open("w", encoding="utf-8") as stream:
                stream.writelines(sentence.to_conllu() for sentence in inputs[size])
            repeats = 1 if size == "English x10" or system == "udpipe" else REPEATS
            costs = [_predict(system, source, output) for _ in range(repeats)]
            middle = {key: median(vars(cost)[key] for cost in costs) for key in vars(costs[0])}
            table.add(system=system, input=size, words=sum(map(len, inputs[size])), **middle)
    fastest = min((table.rows(system=peer)[0] for peer in PEERS), key=lambda r: float(r["seconds"]))
    print_table(
        [
            row
            | {"words/s": round(_speed(row)), "speed / peer's": _speed(row) / _speed(fastest)}
            | {"memory / peer's": float(row["megabytes"]) / float(fastest["megabytes"])}
            for row in table.rows()
        ]
    )


def _predict(system: str, source: Path, output: Path) -> Cost:
    if system in PEERS:
        return measure(
            "benchmarks.peers", system, "predict", WORK / f"{system}-{TIMED}", source, output
        )
    files = f"model={run_folder('trees', TIMED)}", f"input={source}", f"output={output}"
    return measure("udparse", "predict", *files, f"threads={2 if 'threads' in system else 1}")


def _speed(row: dict[str, str]) -> float:
    return int(row["words"]) / float(row["seconds"])


if __name__ == "__main__":
    WORK.mkdir(parents=True, exist_ok=True)
    {"training": training, "prediction": prediction}[sys.argv[1]]()
