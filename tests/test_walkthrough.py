"""The commands of docs/building.md, as they stand there."""

import re
import shlex
import subprocess
from dataclasses import replace
from pathlib import Path

import conllu
from test_train import BRIEFLY, RELATED, TARGET, results, write

from udparse.corpus.sentence import Sentence
from udparse.corpus.treebank import find

PAGE = Path(__file__).parents[1] / "docs/building.md"


def sentences(name):
    return find(name).corpus.sentences


def export_from_flex(story):
    """The sentences as FLEx saves them, with their lemmas for glosses."""
    text = "<document version='2'><interlinear-text><paragraphs><paragraph><phrases>"
    for sentence in story:
        text += "<phrase><words>"
        for form, lemma in zip(sentence.forms, sentence.lemmas, strict=True):
            text += f"<word><item type='txt' lang='gl'>{form}</item>"
            text += f"<item type='gls' lang='en'>{lemma}</item></word>"
        text += "</words><item type='gls' lang='en'>A translation.</item></phrase>"
    text += "</phrases></paragraph></paragraphs></interlinear-text></document>"
    Path("story.flextext").write_text(text, encoding="utf-8")


def correct_the_first_sentences():
    pairs = zip(sentences("first.conllu"), TARGET.train, strict=False)
    corrected = [replace(s, upos=g.upos, heads=g.heads, deprels=g.deprels) for s, g in pairs]
    write(Path("first.conllu"), corrected)


def test_from_a_flex_export_to_a_second_parser(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    export_from_flex([*TARGET.train, *TARGET.test])
    blocks = re.findall(r"```sh\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL)
    for line in "".join(blocks).splitlines():
        program, *arguments = shlex.split(line)
        if "accept input=first.conllu" in line:
            correct_the_first_sentences()
        if program == "udparse":
            outcome = cli(*arguments, *(BRIEFLY if arguments[0] == "train" else ()))
            assert outcome.status == 0, outcome.err
        else:
            subprocess.run(line, shell=True, check=True)
    assert "A translation." in Path("next.html").read_text(encoding="utf-8")
    assert len(results(Path("runs/round-1"))["folds"]["each"]) == 5
    assert sentences("completed.conllu") == sentences("next.conllu")
    assert results(Path("runs/round-2"))["data"]["target"]["sentences"] == 30
    assert all(any(sentence.layer("gloss")) for sentence in sentences("more.conllu"))
    treebank = Path("more.conllu").read_text(encoding="utf-8")
    assert not re.search("Confidence|guessed|highlight", treebank)
    assert "sent_id" not in cli("check", "corpus=more.conllu").out


def test_every_command_takes_the_export_as_it_is(cli, trained, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    export_from_flex(TARGET.test)
    parse = f"model={trained}", "threads=1"
    converted = cli("convert", "input=story.flextext").out
    (tmp_path / "parsed").mkdir()
    Path("parsed/a.conllu").write_text(converted, encoding="utf-8")
    wanted = cli("predict", *parse, "input=parsed/a.conllu").out
    assert cli("predict", *parse, "input=story.flextext").out == wanted != ""
    assert cli("suggest", *parse, "input=story.flextext", "count=2").out.count("# guessed") == 2
    assert "A translation." in cli("view", "input=.").out
    assert "no problems" in cli("check", "corpus=.").out
    # Neither a misleading name nor a parse that is saved beside it hides it.
    Path("story.flextext").rename("story.txt")
    assert cli("predict", *parse, "input=.", "output=story.conllu").status == 0
    assert cli("predict", *parse, "input=.", "input_format=text").out == wanted
    assert cli("predict", *parse, "input=.").out == wanted


def test_suggest_skips_what_was_trained_on_and_does_not_repeat_itself(cli, trained, tmp_path):
    strange, twin = Sentence.of(["xqz", "wvk", "jjh"]), Sentence.of(["wvk", "xqz", "jjh"])
    others = [Sentence.of(s.forms) for s in RELATED.sentences[:3]]
    pool = write(tmp_path / "pool.conllu", [*TARGET.train, *others, strange, twin, strange])
    out = cli("suggest", f"model={trained}", f"input={pool}", "count=99", "threads=1").out
    chosen = [tuple(word["form"] for word in sentence) for sentence in conllu.parse(out)]
    assert sorted(chosen) == sorted(s.forms for s in [*others, strange, twin])
    assert chosen[0] in (strange.forms, twin.forms)
    assert all(word["head"] is not None for sentence in conllu.parse(out) for word in sentence)
