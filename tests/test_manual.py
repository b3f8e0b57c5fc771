"""The manual's commands and Python, run as they stand, on the sample under the treebanks' names."""

import re
import shlex
from pathlib import Path

import pytest
from test_dictionary import FILES as DICTIONARIES
from test_interlinear import FILES, FREE, MEANT, nested
from test_train import BRIEFLY, RELATED, TARGET, write

from udparse.corpus.sentence import Sentence

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# These have tests of their own, with a server, an installed plugin, a cluster, finished sweeps
# or a file of a particular kind.
ELSEWHERE = re.compile(
    r"udparse (fetch|report)|known_words|slurm|results=|fitted=|experiment=|base=runs| < |br_keb"
)
CODE = re.compile(r"\b[a-z]{2,3}_(?:ufal|ktb|mg|pdb|gsd|mudt|sagt|boun|seraji|ewt|partut|lines)\b")


def commands(page):
    text = page.read_text(encoding="utf-8").replace("\\\n", " ")
    found = re.findall(r"^ *(udparse [a-z]+ \S*[-=].*)", text, re.MULTILINE)
    return [shlex.split(line, comments=True)[1:] for line in found if not ELSEWHERE.search(line)]


@pytest.fixture
def desk(tmp_path, monkeypatch):
    """What a reader has before them."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("UD_TREEBANKS", str(tmp_path / "ud"))
    for code in set(CODE.findall("".join(page.read_text(encoding="utf-8") for page in PAGES))):
        (folder := tmp_path / "ud" / f"UD_{code}").mkdir(parents=True)
        write(folder / f"{code}-ud-train.conllu", RELATED.sentences[:25])
        write(folder / f"{code}-ud-test.conllu", TARGET.test)
    for name in "new", "gold", "parsed", "other", "held":
        write(tmp_path / f"{name}.conllu", TARGET.test)
    for name in "mine.conllu", "ja.conll", "ko.conll", "sv.conll", "id.conll":
        write(tmp_path / name, TARGET.train)
    write(tmp_path / "tagged.conllu", [Sentence.of(s.forms, s.upos) for s in TARGET.train])
    national = ("gn", "mb", MEANT), ("ftn", "tx", FREE)
    (tmp_path / "story.eaf").write_text(nested("tx", "wd", "mb", "ge", "ft", *national), "utf-8")
    (tmp_path / "story.flextext").write_text(FILES["tale.flextext"], "utf-8")
    (tmp_path / "lexicon.lift").write_text(DICTIONARIES["a.lift"], "utf-8")
    (tmp_path / "story.txt").write_text("O can dorme. A nena le.\n", encoding="utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_commands_work(page, desk, cli):
    shown = commands(page) if page.name != "building.md" else []
    code = re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL)
    if any("model=runs/hsb" in command for command in shown) or "runs/hsb" in "".join(code):
        shown.insert(0, ["train", "target=hsb_ufal", "out=runs/hsb"])
    for command in shown:
        if command[0] == "train":
            sweeping = "-m" in command
            command += ["dry_run=true"] if sweeping else [*BRIEFLY, "columns=[lemma,feats]"]
        outcome = cli(*command)
        assert not outcome.status, (command, outcome.err)
    for block in code:
        exec(block, {"__name__": __name__})


def test_every_link_leads_somewhere():
    for page in [*PAGES, ROOT / "CONTRIBUTING.md"]:
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / file if file else page
            assert target.exists(), (page.name, file)
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
                anchors = [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
                assert anchor in anchors, (page.name, file, anchor)


def test_the_reference_has_every_key_of_train():
    keys = re.findall(r"^(\w+):", (ROOT / "conf/train.yaml").read_text("utf-8"), re.MULTILINE)
    reference = (ROOT / "docs/reference.md").read_text("utf-8")
    assert {key for key in keys if f"`{key}`" not in reference} == {"defaults", "sweep"}
