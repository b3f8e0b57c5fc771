"""Time and peak memory of every command and of the Python API, as whole processes, beside peers.

python -m benchmarks.speed [JOB ...] [SIZE ...]    # a JOB is the start of a job's name

The text is French, from other treebanks. Every parser is trained briefly on `fr_partut`, which
gives it its usual size. Default training is timed by `accuracy`, and sweeps by `sweep`.
"""

import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from benchmarks.inputs import INTERLINEAR, KINDS
from benchmarks.measure import WORK, Table, measure
from udparse import registry
from udparse.corpus.treebank import find
from udparse.display import print_table

TABLE, FOLDER, TRAINED_ON = Table("speed"), WORK / "speed", "fr_partut"
WORDS = {"small": 1, "medium": 10_000, "large": 100_000, "x10": 1_000_000, "pool": 0}
EVERY, SLOW = ("small", "large", "x10"), ("small", "medium", "large")
BRIEFLY = [f"recipe.phases.{phase}.passes=1" for phase in ("mixture", "target")]
TINY = ["target_words=1000", "recipe=quick"]
MODELS = {
    "default": BRIEFLY,
    "quick": [*BRIEFLY, "recipe=quick"],
    "graph": [*TINY, "model=graph"],
    "delexicalized": [*TINY, "delexicalize=true"],
    "dissertation": [*TINY, "recipe=dissertation"],
    "pretrained": [*TINY, "pretrained=xlm-roberta-base"],
}
OUTPUT = FOLDER / "output"
CACHED = "rank scorer=", "regress", "thresholds"  # timed once their corpora are counted


@dataclass
class Job:
    name: str
    sizes: tuple[str, ...]
    command: Callable[[str], list[object]]  # for a size: a module and its arguments


def source(size: str, kind: str = "conllu") -> Path:
    if not (path := FOLDER / f"{size}.{kind}").exists():
        with path.open("w", encoding="utf-8") as stream:
            stream.writelines(KINDS[kind](WORDS[size]))
    return path


@cache
def model(name: str) -> Path:
    if not (FOLDER / name / "results.json").exists():
        keys = f"target={TRAINED_ON}", "dev=none", "test=none", "supplements=none", *MODELS[name]
        measure("udparse", "train", *keys, f"out={FOLDER / name}")
    return FOLDER / name


def predict(name: str, kind: str, *keys: str, threads: int = 1) -> Callable[[str], list[object]]:
    def command(size: str) -> list[object]:
        files = f"model={model(name)}", f"input={source(size, kind)}", f"input_format={kind}"
        output = FOLDER / f"{size}.{kind}.parsed" if name == "default" and not keys else OUTPUT
        written = f"output={output}", "overwrite=true"
        return ["udparse", "predict", *files, *written, f"threads={threads}", *keys]

    return command


def peer(system: str, kind: str, size: str) -> list[object]:
    if not (trained := FOLDER / system).exists():
        splits = (split.files[0] for split in (find(TRAINED_ON).train, find(TRAINED_ON).dev))
        measure("benchmarks.peers", system, "brief", trained, *splits)
    return ["benchmarks.peers", system, "predict", trained, source(size, kind), OUTPUT]


def command(*words: str) -> Callable[[str], list[object]]:
    """`{input}` in a key is the input, and `{model}` the default model."""

    def filled(size: str) -> list[object]:
        trained = model("default") if "{model}" in "".join(words) else None
        return ["udparse", *(word.format(input=source(size), model=trained) for word in words)]

    return filled


def convert(kind: str, size: str) -> list[object]:
    return ["udparse", "convert", f"input={source(size, kind)}"]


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
    trees = partial(predict, "default", "conllu", "columns=upos,tree")
    yield Job("predict, tags and trees", EVERY, trees())
    yield Job("predict, tags and trees: 2 threads", EVERY, trees(threads=2))
    yield Job("predict, tags and trees: spaCy", EVERY, partial(peer, "spacy", "conllu"))
    yield Job("predict, tags and trees: UDPipe", EVERY, partial(peer, "udpipe", "conllu"))
    yield Job("predict, all columns from text", EVERY, predict("default", "text"))
    yield Job("predict, all columns from text: UDPipe", EVERY, partial(peer, "udpipe_full", "text"))
    for kind in "conllu", "lines", "tokens":
        yield Job(f"predict, all columns from {kind}", EVERY, predict("default", kind))
    for key in "keep=true", "confidence=true":
        yield Job(f"predict {key}", EVERY, predict("default", "conllu", key))
    for name in list(MODELS)[1:]:
        yield Job(
            f"predict, {name}", SLOW if name == "pretrained" else EVERY, predict(name, "conllu")
        )
    yield Job(
        "parser.parse(text)",
        EVERY,
        lambda size: ["benchmarks.api", model("default"), source(size, "text")],
    )
    for kind, name in ("conllu", "same tokens"), ("text", "other tokens"):
        yield Job(f"evaluate, {name}", EVERY, partial(evaluate, kind))
        yield Job(f"evaluate, {name}: udeval", EVERY, partial(udeval, kind))
    output, target = f"output={OUTPUT}", "target=sample_target"
    yield Job("train recipe=quick", SLOW, train)
    yield Job(
        "suggest", EVERY, command("suggest", "model={model}", "input={input}", output, "threads=1")
    )
    yield Job("accept", EVERY, command("accept", "input={input}"))
    for kind in INTERLINEAR:
        yield Job(f"convert .{kind}", SLOW, partial(convert, kind))
    yield Job("check", EVERY, command("check", "corpus={input}"))
    yield Job("view", EVERY, command("view", "input={input}", output))
    yield Job("metrics", EVERY, command("metrics", "corpus={input}"))
    yield Job("rank, counting", EVERY, command("rank", target, "pool={input}"))
    for name in (point.name for point in registry.installed(registry.SCORERS)):
        if "same" not in name:  # those read a catalogue, not the corpus
            yield Job(
                f"rank scorer={name}",
                EVERY,
                command("rank", target, "pool={input}", f"scorer={name}"),
            )
    for name in (point.name for point in registry.installed(registry.SELECTION)):
        yield Job(
            f"select {name}",
            EVERY,
            command("select", target, "pool={input}", f"selection={name}", output),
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
    yield Job("report", ("small",), command("report", "runs={model}", f"{output}.html"))
    yield Job("--help", ("small",), command("--help"))


def main(*wanted: str) -> None:
    FOLDER.mkdir(parents=True, exist_ok=True)
    names = tuple(each for each in wanted if each not in WORDS)
    sizes = WORDS.keys() & wanted or WORDS.keys()
    for job in (job for job in jobs() if job.name.startswith(names or "")):
        for size in job.sizes:
            if size in sizes and not TABLE.rows(job=job.name, size=size):
                arguments = job.command(size)
                OUTPUT.unlink(missing_ok=True)
                with tempfile.TemporaryDirectory() as empty:
                    cold = job.name.startswith(("metrics", "rank, counting"))
                    os.environ["UDPARSE_CACHE"] = empty if cold else str(FOLDER / "cache")
                    for _ in range(2 if job.name.startswith(CACHED) else 1):
                        cost = measure(*arguments)
                TABLE.add(job=job.name, size=size, words=WORDS[size] or "", **vars(cost))
    print_table(TABLE.rows())


if __name__ == "__main__":
    main(*sys.argv[1:])
