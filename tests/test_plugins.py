import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from udparse.testing import SelectionContract, invented

ROOT = Path(__file__).parent.parent
EXAMPLE = ROOT / "plugins" / "example"
FAULTY = """
import random, sys
from dataclasses import replace
from udparse.plugin import Sentence

def strategy(select):
    return type("Strategy", (), {"select": lambda self, target, pool: select(pool)})

first = lambda pool: pool[0].sentences[0]
raises = strategy(lambda pool: 1 / 0)
exits = strategy(lambda pool: sys.exit(0))
nothing = strategy(lambda pool: None)
corpora = strategy(lambda pool: pool)
foreign = strategy(lambda pool: [Sentence.of(["a"])])
ragged = strategy(lambda pool: [replace(first(pool), lemmas=())])
outside = strategy(lambda pool: [replace(first(pool), heads=(99,) * len(first(pool)))])
cyclic = strategy(lambda pool: [replace(first(pool), heads=(1,) * len(first(pool)))])
unseeded = strategy(lambda pool: random.sample(pool[0].sentences, 20))
meddling = strategy(lambda pool: pool.pop().sentences)

class methodless: ...

class greedy:
    def __init__(self, count=1): ...
    def select(self, target, pool):
        return [sentence for corpus in pool for sentence in corpus]
"""
FAULTS = {
    "raises": r"faulty\.py:\d+: ZeroDivisionError",
    "exits": "SystemExit",
    "nothing": "returned NoneType",
    "corpora": "list of Corpus",
    "foreign": "not from the pool",
    "ragged": "unequal columns",
    "outside": "out of range",
    "cyclic": "cycle",
    "methodless": "no method select",
    "absent": "is broken: AttributeError",
}
BREACHES = {
    "unseeded": "test_is_deterministic",
    "meddling": "test_leaves_its_inputs_untouched",
    "greedy": "test_keeps_within_a_count",
    "foreign": "test_chooses_nothing_from_an_empty_pool",
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The folder into which pip has installed the example."""
    folder = tmp_path_factory.mktemp("example")
    source = shutil.copytree(EXAMPLE, folder / "source")
    pip = [sys.executable, "-m", "pip", "install", "-q", "--disable-pip-version-check"]
    offline = ["--no-index", "--no-deps", "--no-build-isolation"]
    subprocess.run([*pip, *offline, "--target", folder / "site", source], check=True)
    return folder / "site"


@pytest.fixture
def example(site, monkeypatch):
    monkeypatch.syspath_prepend(site)


@pytest.fixture
def install(tmp_path, monkeypatch):
    def package(name, *entry_points):
        (info := tmp_path / f"{name}-1.dist-info").mkdir()
        (info / "METADATA").write_text(f"Name: {name}\nVersion: 1\n")
        (info / "entry_points.txt").write_text("\n".join(entry_points))
        monkeypatch.syspath_prepend(tmp_path)

    return package


@pytest.fixture
def faulty(tmp_path, install):
    (tmp_path / "faulty.py").write_text(FAULTY)
    points = (f"{name} = faulty:{name}" for name in FAULTS | BREACHES)
    install("faulty", "[udparse.selection]", *points)


@pytest.fixture
def corpora(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "target", "pool":
        Path(f"{name}.conllu").write_text("".join(s.to_conllu() for s in invented(name)))
    return "target=target.conllu", "pool=pool.conllu"


def test_an_installed_strategy_runs_with_its_options(example, corpora, cli):
    options = "selection.shortest=8", "selection.count=3"
    done = cli("select", *corpora, "selection=[known_words,reorder]", *options)
    sentences = done.out.strip().split("\n\n")
    assert len(sentences) == 3
    assert all(len(sentence.splitlines()) >= 8 for sentence in sentences)


def test_an_installed_scorer_and_command_run(example, corpora, cli):
    ranked = cli("rank", *corpora, "scorer=shared_words", "scorer.threshold=1", "format=json")
    [candidate] = json.loads(ranked.out)["candidates"]
    assert candidate["score"] > 0 and not candidate["recommended"]
    assert len(cli("longest", "corpus=pool.conllu", "count=2").out.splitlines()) == 2


def test_an_installed_reader_serves_every_command(example, cli, tmp_path):
    (story := tmp_path / "story.glossed").write_text("O/the can/dog\n", encoding="utf-8")
    assert cli("longest", f"corpus={story}").out == "O can\n"
    assert "Gloss=dog" in cli("convert", f"input={story}").out


def test_the_example_passes_its_contracts(site):
    command = [sys.executable, "-m", "pytest", "-q", site.parent / "source" / "tests"]
    environment = os.environ | {"PYTHONPATH": str(site), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    done = subprocess.run(command, env=environment, cwd=site, capture_output=True, text=True)
    assert done.returncode == 0 and "skipped" not in done.stdout, done.stdout


def test_the_guide_shows_the_examples_code():
    guide = (ROOT / "docs" / "plugins.md").read_text(encoding="utf-8")
    assert (EXAMPLE / "udparse_example" / "__init__.py").read_text() in guide
    for block in re.findall(r"```toml\n(.*?)```", guide, re.DOTALL):
        assert block in (EXAMPLE / "pyproject.toml").read_text()


def test_plugins_are_listed_and_broken_ones_named(example, faulty, cli):
    listed = {
        row["name"]: row for row in json.loads(cli("plugins", "format=json").out)["selection"]
    }
    assert listed["known_words"]["package"] == "udparse-example 0.1.0"
    assert listed["known_words"]["options"] == {"shortest": "3", "count": None, "words": None}
    assert {name for name, row in listed.items() if row["error"]} == {"absent", "methodless"}
    table = cli("plugins")
    assert table.status == 0
    assert all(text in table.out for text in ("shortest=3", "shared_words", "longest", "is broken"))


def test_a_name_that_two_packages_use_is_refused_and_stops_no_other(install, corpora, cli):
    install("rival", "[udparse.selection]", "random = x:X", "[udparse.commands]", "check = x:x")
    done = cli("select", *corpora, "selection=random")
    assert done.status and re.search("rival 1 and udparse .* 'random'", done.err)
    assert cli("select", *corpora, "selection=perplexity").status == 0
    assert cli("check", "corpus=pool.conllu").status == 0
    listed = json.loads(cli("plugins", "format=json").out)
    refused = [row for rows in listed.values() for row in rows if row["error"]]
    assert [row["name"] for row in refused] == ["random", "random", "check"]
    assert "its own 'check'" in refused[-1]["error"]


@pytest.mark.parametrize("name", FAULTS)
def test_a_faulty_strategy_is_named_and_nothing_is_written(faulty, corpora, cli, name):
    done = cli("select", *corpora, f"selection=[random,{name}]", "output=out.conllu")
    assert done.status and re.search(f"'{name}'.*{FAULTS[name]}", done.err)
    assert not Path("out.conllu").exists()
    assert cli("select", *corpora, "selection=random").status == 0


@pytest.mark.parametrize("name", BREACHES)
def test_the_contract_catches_a_breach(faulty, name):
    contract = type("Test", (SelectionContract,), {"name": name})()
    with pytest.raises(AssertionError):
        getattr(contract, BREACHES[name])()
