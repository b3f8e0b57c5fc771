"""The commands of docs/building.md, as they stand there."""

import re
import shlex
import subprocess
from pathlib import Path

import conllu
from test_train import BRIEFLY, RELATED, TARGET, results, write

from udparse.corpus.sentence import Sentence

PAGE = Path(__file__).parents[1] / "docs/building.md"


def sentences(name):
    return conllu.parse(Path(name).read_text(encoding="utf-8"))


def test_one_round_of_the_loop(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(Path("mine.conllu"), TARGET.train)
    write(Path("unannotated.conllu"), [Sentence.of(s.forms) for s in TARGET.test])
    blocks = re.findall(r"```sh\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL)
    for line in "".join(blocks).splitlines():
        program, *arguments = shlex.split(line)
        if program == "udparse":
            outcome = cli(*arguments, *(BRIEFLY if arguments[0] == "train" else ()))
            assert outcome.status == 0, outcome.err
        else:
            subprocess.run(line, shell=True, check=True)
    assert len(results(Path("runs/round-1"))["folds"]["each"]) == 5
    assert sentences("completed.conllu") == sentences("next.conllu")
    assert results(Path("runs/round-2"))["data"]["target"]["sentences"] == 30


def test_suggest_skips_what_was_trained_on_and_does_not_repeat_itself(cli, trained, tmp_path):
    strange, twin = Sentence.of(["xqz", "wvk", "jjh"]), Sentence.of(["wvk", "xqz", "jjh"])
    others = [Sentence.of(s.forms) for s in RELATED.sentences[:3]]
    pool = write(tmp_path / "pool.conllu", [*TARGET.train, *others, strange, twin, strange])
    out = cli("suggest", f"model={trained}", f"input={pool}", "count=99", "threads=1").out
    chosen = [tuple(word["form"] for word in sentence) for sentence in conllu.parse(out)]
    assert sorted(chosen) == sorted(s.forms for s in [*others, strange, twin])
    assert chosen[0] in (strange.forms, twin.forms)
    assert all(word["head"] is not None for sentence in conllu.parse(out) for word in sentence)
