"""Time and peak memory of every command and of the Python API, as whole processes, beside peers.

python -m benchmarks.speed [JOB ...]    # a JOB is the start of a job's name

The text is French that nothing was tuned on, and the parsers are trained on `fr_partut`. Default
training is timed by `accuracy`, and sweeps by `sweep`.
"""

import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from itertools import chain, cycle
from pathlib import Path

from benchmarks.accuracy import run_folder
from benchmarks.measure import WORK, Table, measure
from udparse import registry
from udparse.corpus.treebank import find
from udparse.display import print_table

TABLE, FOLDER, TRAINED_ON = Table("speed"), WORK / "speed", "fr_partut"
WORDS = {"small": 100, "medium": 10_000, "large": 100_000, "x10": 1_000_000, "pool": 0}
EVERY, SLOW = ("small", "large", "x10"), ("small", "medium", "large")
KINDS = {
    "conllu": lambda sentence: sentence.to_conllu(),
    "text": lambda sentence: sentence.metadata["text"] + " ",
    "lines": lambda sentence: sentence.metadata["text"] + "\n",
    "tokens": lambda sentence: " ".join(sentence.forms) + "\n",
}
MODELS = {
    "graph": "model=graph",
    "delexicalized": "delexicalize=true",
    "dissertation": "recipe=dissertation",
    "pretrained": "pretrained=xlm-roberta-base",
}
OUTPUT = FOLDER / "output"
CACHED = "rank scorer=", "regress", "thresholds"  # timed once their corpora are counted


@dataclass
class Job:
    name: str
    sizes: tuple[str, ...]
    command: Callable[[str], list[object]]  # for a size: a module and its arguments


def source(size: str, kind: str = "conllu") -> Path:
    """Written a sentence at a time: a child's peak memory is never less than this process's."""
    if not (path := FOLDER / f"{size}.{kind}").exists():
        corpora = find("fr_gsd").train, find("fr_sequoia").whole
        with path.open("w", encoding="utf-8") as stream:
            words = 0
            for sentence in chain.from_iterable(cycle(corpora)):
                stream.write(KINDS[kind](sentence))
                if (words := words + len(sentence)) >= WORDS[size]:
                    break
    return path


@cache
def model(name: str) -> Path:
    if name not in MODELS:
        return run_folder({"all columns": "alone", "tags and trees": "quick"}[name], TRAINED_ON)
    keys = f"target={TRAINED_ON}", "target_words=1000", "dev=none", "test=none", "supplements=none"
    measure("udparse", "train", *keys, "recipe=quick", MODELS[name], f"out={FOLDER / name}")
    return FOLDER / name


def predict(name: str, kind: str, *keys: str) -> Callable[[str], list[object]]:
    def command(size: str) -> list[object]:
        files = f"model={model(name)}", f"input={source(size, kind)}", f"input_format={kind}"
        output = FOLDER / f"{size}.{kind}.parsed" if name == "all columns" and not keys else OUTPUT
        return ["udparse", "predict", *files, f"output={output}", "threads=1", *keys]

    return command


def peer(system: str, kind: str, size: str) -> list[object]:
    if not (trained := FOLDER / system).exists():
        splits = (split.files[0] for split in (find(TRAINED_ON).train, find(TRAINED_ON).dev))
        measure("benchmarks.peers", system, "brief", trained, *splits)
    return ["benchmarks.peers", system, "predict", trained, source(size, kind), OUTPUT]


def command(*words: str) -> Callable[[str], list[object]]:
    """`{0}` in a key is the input, and `{1}` the model with every column."""
    return lambda size: ["udparse", *(w.format(source(size), model("all columns")) for w in words)]


def train(size: str) -> list[object]:
    shutil.rmtree(out := FOLDER / "run", ignore_errors=True)
    alone = "supplements=none", "dev=none", "test=none", "recipe=quick", "threads=1"
    return ["udparse", "train", f"target={source(size)}", *alone, f"out={out}"]


def udeval(kind: str, size: str) -> list[object]:
    return [
        "benchmarks.peers",
        "official",
        "scorer",
        source(size),
        FOLDER / f"{size}.{kind}.parsed",
    ]


def evaluate(kind: str, size: str) -> list[object]:
    return [
        "udparse",
        "evaluate",
        *map("{}={}".format, ("gold", "system"), udeval(kind, size)[-2:]),
    ]


def jobs() -> Iterator[Job]:
    yield Job("predict, tags and trees", EVERY, predict("tags and trees", "conllu"))
    yield Job("predict, tags and trees: spaCy", EVERY, partial(peer, "spacy", "conllu"))
    yield Job("predict, tags and trees: UDPipe", EVERY, partial(peer, "udpipe", "conllu"))
    yield Job("predict, all columns from text", EVERY, predict("all columns", "text"))
    yield Job("predict, all columns from text: UDPipe", EVERY, partial(peer, "udpipe_full", "text"))
    for kind in "conllu", "lines", "tokens":
        yield Job(f"predict, all columns from {kind}", EVERY, predict("all columns", kind))
    for key in "keep=true", "confidence=true":
        yield Job(f"predict {key}", EVERY, predict("all columns", "conllu", key))
    for name in MODELS:
        yield Job(
            f"predict, {name}", SLOW if name == "pretrained" else EVERY, predict(name, "conllu")
        )
    yield Job(
        "parser.parse(text)",
        EVERY,
        lambda size: ["benchmarks.api", model("all columns"), source(size, "text")],
    )
    for kind, name in ("conllu", "same tokens"), ("text", "other tokens"):
        yield Job(f"evaluate, {name}", EVERY, partial(evaluate, kind))
        yield Job(f"evaluate, {name}: udeval", EVERY, partial(udeval, kind))
    output, target = f"output={OUTPUT}", "target=sample_target"
    yield Job("train recipe=quick", SLOW, train)
    yield Job("suggest", EVERY, command("suggest", "model={1}", "input={0}", output, "threads=1"))
    yield Job("check", EVERY, command("check", "corpus={0}"))
    yield Job("view", EVERY, command("view", "input={0}", output))
    yield Job("metrics", EVERY, command("metrics", "corpus={0}"))
    yield Job("rank, counting", EVERY, command("rank", target, "pool={0}"))
    for name in (point.name for point in registry.installed(registry.SCORERS)):
        if "same" not in name:  # those read a catalogue, not the corpus
            yield Job(
                f"rank scorer={name}",
                EVERY,
                command("rank", target, "pool={0}", f"scorer={name}"),
            )
    for name in (point.name for point in registry.installed(registry.SELECTION)):
        yield Job(
            f"select {name}",
            EVERY,
            command("select", target, "pool={0}", f"selection={name}", output),
        )
    yield Job("rank, counting the pool", ("pool",), command("rank", "target=hsb_ufal", "threads=1"))
    yield Job("rank scorer=gain, the pool", ("pool",), command("rank", "target=hsb_ufal"))
    yield Job(
        "rank scorer=sameness", ("pool",), command("rank", "target=hsb_ufal", "scorer=sameness")
    )
    for name, kind in ("regress", "single"), ("thresholds", "multi"):
        table = Path(__file__).parent / f"reference/gokcen-{kind}-source.tsv"
        yield Job(name, ("pool",), command(name, f"results={table}", "threads=1"))
    yield Job("plugins", ("small",), command("plugins"))
    yield Job("report", ("small",), command("report", "runs={1}", f"{output}.html"))
    yield Job("--help", ("small",), command("--help"))


def main(*wanted: str) -> None:
    FOLDER.mkdir(parents=True, exist_ok=True)
    for job in (job for job in jobs() if job.name.startswith(wanted or "")):
        for size in job.sizes:
            if not TABLE.rows(job=job.name, size=size):
                arguments = job.command(size)
                with tempfile.TemporaryDirectory() as empty:
                    cold = job.name.startswith(("metrics", "rank, counting"))
                    os.environ["UDPARSE_CACHE"] = empty if cold else str(FOLDER / "cache")
                    for _ in range(2 if job.name.startswith(CACHED) else 1):
                        cost = measure(*arguments)
                TABLE.add(job=job.name, size=size, words=WORDS[size] or "", **vars(cost))
    print_table(TABLE.rows())


if __name__ == "__main__":
    main(*sys.argv[1:])
