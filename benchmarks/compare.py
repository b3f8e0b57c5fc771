"""udparse beside UDPipe 1.4 and spaCy, one thread each, on the same files.

python -m benchmarks.compare     # accuracy and training time; about two CPU hours
"""

from benchmarks.accuracy import trained
from benchmarks.measure import WORK, Cost, Table, measure
from udparse.corpus.reader import read
from udparse.corpus.treebank import find
from udparse.display import print_table
from udparse.evaluation.scores import add_up, count, percentages

TREEBANKS = ("mt_mudt", "ug_udt", "fr_partut")
PEERS, CONDITIONS = ("udpipe", "spacy"), ("trees", "quick")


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


if __name__ == "__main__":
    WORK.mkdir(parents=True, exist_ok=True)
    training()
