import csv
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sweeping import TINY, read, runs
from test_train import ENDLESS, write

from udparse.corpus.sentence import Sentence
from udparse.corpus.treebank import find
from udparse.sweep.job import LONGEST_NAME, _shortened, _word
from udparse.training import run

TARGET, RELATED = (find(name).train.files[0] for name in ("sample_target", "sample_related"))
BOTH = "supplements=sample_related,sample_unrelated"
SCREEN = "hydra/sweeper=screen", "scorer=cosine_ttr"
REFERENCE = Path(__file__).parents[1] / "benchmarks/reference"


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def plan(cli):
    def dry_run(*overrides):
        outcome = cli("train", "-m", *overrides, "dry_run=true", "format=json")
        assert outcome.status == 0, outcome.err
        return {row["name"]: row for row in json.loads(outcome.out)["conditions"]}

    return dry_run


def launched(rows):
    return [name for name, row in rows.items() if row["launched"]]


def copy(source, name):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    return shutil.copy(source, name)


def test_screening_plans_the_mixture_that_auto_will_take(plan):
    Path("long.conllu").write_bytes(RELATED.read_bytes() + ENDLESS.to_conllu().encode())
    pool = "pool=[long.conllu,sample_related,sample_unrelated]"
    rows = plan(pool, "budget=500", "scorer.threshold=-inf", "hydra/sweeper=screen")
    (row,) = (row for row in rows.values() if row["supplements"])
    assert row["supplements"] == ["sample_related", "sample_unrelated"]
    assert row["words"] == find("sample_target").train.words + 500


def test_a_sweep_from_a_model_notices_that_its_pool_was_edited(cli, trained):
    keys = "train", "-m", *TINY, f"init={trained}", f"pool={copy(RELATED, 'pool.conllu')}", "out=s"
    assert not cli(*keys).status
    write(Path("pool.conllu"), find("sample_related").train.sentences[:99])
    assert "different run" in cli(*keys).err


def test_screening_adds_a_baseline_a_seed_and_skips_what_will_not_help(plan, cli):
    rows = plan(BOTH, "seed=0,1", *SCREEN)
    assert sorted(launched(rows)) == [
        f"sample_target{supplement},seed={seed}"
        for supplement in ("+sample_related", "")
        for seed in (0, 1)
    ]
    ranking = cli("rank", "target=sample_target", "scorer=cosine_ttr", "format=json")
    for each in json.loads(ranking.out)["candidates"]:
        row = rows[f"sample_target+{each['name']},seed=0"]
        assert row["score"] == pytest.approx(each["score"], abs=1e-4)
        assert row["words"] == find("sample_target").train.words + find(each["name"]).train.words
    assert "not over the threshold" in cli("train", BOTH, *SCREEN, "dry_run=true").out
    assert not list(Path().iterdir())


def test_hydras_own_flags_keep_their_values(cli):
    assert "seed: 7" in cli("train", "seed=7", "--cfg", "job", "threads=1").out


def test_a_threshold_or_the_top_k_choose(plan):
    three = f"{BOTH},[sample_related,sample_unrelated]"
    assert len(launched(plan(three, *SCREEN, "hydra.sweeper.threshold=0.1"))) == 4
    best = plan(BOTH, "fine_tune=true,false", *SCREEN, "hydra.sweeper.top_k=1")
    assert launched(best) == [
        "sample_target,seed=0",
        "sample_target+sample_related,seed=0",
        "sample_target+sample_related,seed=0,fine_tune=false",
    ]
    largest = plan(three, SCREEN[0], "hydra.sweeper.top_k=1", "scorer=supplement_size")
    assert launched(largest)[1:] == ["sample_target+sample_related+sample_unrelated,seed=0"]


def test_screening_knows_auto_the_target_itself_and_a_target_without_trees(plan):
    rows = plan("supplements=auto,sample_target", *SCREEN)
    auto = rows["sample_target,seed=0,scorer=cosine_ttr,supplements=auto"]
    assert auto["supplements"] == ["sample_related"]
    assert not rows["sample_target+sample_target,seed=0"]["launched"]
    tagged = (Sentence.of(s.forms, s.upos).to_conllu() for s in find("sample_target").train)
    Path("tags.conllu").write_text("".join(tagged), encoding="utf-8")
    rows = plan("target=tags.conllu", BOTH, *SCREEN, "scorer.threshold=9")
    assert launched(rows) == ["tags.conllu+sample_related,seed=0"]


def test_a_name_depends_on_the_condition_and_not_on_the_command(plan):
    many = plan(BOTH, "seed=0,1", "cap=null,500", "recipe=quick,default")
    assert len(launched(many)) == 16  # plain -m drops nothing and adds nothing
    assert "sample_target+sample_related,seed=1,cap=500,recipe=quick" in many
    one = plan("cap=500", "supplements=[sample_related]", "fine_tune=true", "threads=1", "pool=x")
    assert one.keys() < many.keys()
    assert len(plan("supplements=none", "cap=100,200", "selection=random,perplexity")) == 1


def test_any_other_key_gives_another_folder(plan):
    rows = plan(
        "supplements=sample_related",
        "selection=random,perplexity",
        "selection.count=5,10",
        "recipe.dropout=0.01,0.02",
        "model=graph",
    )
    assert len(rows) == 8
    assert (
        "sample_target+sample_related,seed=0,model=graph,recipe.dropout=0.02,"
        "selection=random,selection.count=5" in rows
    )
    weighted = "supplements={corpus:sample_related,weight:2},{corpus:sample_related,weight:3}"
    assert len(plan(weighted)) == 2


def test_a_long_name_keeps_its_short_keys_and_the_plan_shows_them_all(plan, cli):
    target = copy(TARGET, "data/a-rather-long-name-for-a-file.conllu")
    keys = [f"target={target}", f"dev={target}", f"test={target}", "supplements=sample_related"]
    keys += ["selection=cross_entropy_difference", "selection.threshold=-0.5,0", "zero_shot=true"]
    first, second = plan(*keys)
    assert "selection=cross_entropy_difference,selection.threshold=-0.5,zero_shot=true,@" in first
    assert max(len(first), len(second)) <= LONGEST_NAME
    table = cli("train", "-m", *keys, "dry_run=true").out
    assert "a-rather-long-name-for-a-file+sample_related,selection.threshold=0 " in table


@pytest.mark.parametrize("sweeper", [(), SCREEN])
def test_selection_from_a_pool_is_planned_with_its_sound_corpora(plan, sweeper):
    Path("broken.conllu").write_text("1\tword\n\n")
    pool = "pool=[sample_related,broken.conllu,sample_unrelated]"
    *_, row = plan(pool, "selection=random", *sweeper).values()
    assert row["supplements"] == ["sample_related", "sample_unrelated"]
    assert row["words"] == sum(find(n).train.words for n in ["sample_target", *row["supplements"]])


def test_a_strategy_that_lacks_the_targets_tags_stops_the_sweep_first(cli):
    Path("bare.conllu").write_text("1\tword" + "\t_" * 8 + "\n\n")
    keys = "target=bare.conllu", "supplements=sample_related", "selection=random,perplexity"
    outcome = cli("train", "-m", *keys, "dry_run=true")
    assert outcome.status and "has no tags" in outcome.err and "Nothing was run" in outcome.err


def test_an_edited_strategy_is_refused_once_it_chooses_otherwise(cli, monkeypatch):
    keys = "-m", *TINY, "supplements=sample_related", "selection=random", "selection.count=5"
    assert cli("train", *keys).status == 0
    Path("edited.py").write_text("")
    monkeypatch.setattr("udparse_selection.strategies.__file__", "edited.py")
    assert "1 finished" in cli("train", *keys).err
    monkeypatch.setattr(
        "udparse_selection.strategies.Random.select", lambda _, __, pool: pool[0].sentences[:5]
    )
    outcome = cli("train", *keys)
    assert outcome.status and "the supplements" in outcome.err


def test_paths_as_values_neither_collide_nor_leave_the_sweep(plan):
    paths = "a/train.conllu", "b/train.conllu", "b/Train.conllu", "c/../Sámi 'x'.conllu"
    for path in paths:
        copy(TARGET, path)
    rows = plan(f"target={','.join(paths)}", "supplements=none")
    assert len({name.lower() for name in rows}) == 4
    assert not any("/" in name for name in rows)
    assert plan("target=./a/train.conllu", "supplements=none").keys() < rows.keys()


@given(st.lists(st.text(st.characters(codec="utf-8")), min_size=2, max_size=2, unique=True))
def test_different_values_get_different_names_that_any_file_system_takes(values):
    names = [_shortened(["x" * 170, "seed=0", f"k={_word(value)}"]) for value in values]
    assert names[0].lower() != names[1].lower()
    assert all(len(name.encode()) <= LONGEST_NAME and not {*"/\\'\0"} & {*name} for name in names)


def test_an_experiment_lists_conditions_which_the_command_line_narrows(plan):
    copy(TARGET, "experiment/unused")
    Path("experiment/mine.yaml").write_text(
        """# @package _global_
hydra:
  sweeper:
    params: {seed: range(2)}
    conditions:
      - {target: sample_target, supplements: [sample_related, {corpus: sample_unrelated, cap: 9}]}
      - target: sample_related
        supplements: sample_target,sample_unrelated
        selection: {name: random, count: 3}
""",
        encoding="utf-8",
    )
    study = "--config-dir", ".", "experiment=mine"
    assert len(plan(*study)) == 6
    assert [
        row["supplements"] for row in plan(*study, "target=sample_target", "seed=7").values()
    ] == [["sample_related", "sample_unrelated"]]
    assert list(plan(*study, "supplements=sample_target", "seed=1")) == [
        "sample_related+sample_target,seed=1,selection=random,selection.count=3"
    ]


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        (["supplements=sample_related,hsb_ufal"], "udparse fetch"),
        (["supplements=sample_related,broken.conllu"], "broken.conllu:1"),
        (["selection=random,perplexty"], "perplexity"),
        (["supplements=sample_related,none", "zero_shot=true"], "no trees"),
        (["seed=0,1", "out=sweep/${seed}"], "cannot differ"),
        ([BOTH, SCREEN[0], "scorer=cosine,klcpos3"], "one scorer"),
        ([BOTH, *SCREEN, "hydra.sweeper.top_k=0"], "top_k"),
        ([BOTH, "hydra/sweeper=basic"], "grid or screen"),
    ],
)
def test_a_mistake_in_any_condition_stops_the_sweep_first(cli, overrides, message):
    Path("broken.conllu").write_text("1\tword\n", encoding="utf-8")
    outcome = cli("train", "-m", *TINY, "out=sweep", *overrides)
    assert outcome.status
    assert message in outcome.err
    assert not Path("sweep").exists()


def test_a_sweep_grows_and_runs_only_what_is_new(cli):
    sweep = Path("study, ${1}")
    first = cli("train", *TINY, BOTH, *SCREEN, f"out={sweep}", "format=json")
    rows = json.loads(first.out)["conditions"]
    assert [row["finished"] for row in rows] == [True, True, False]
    assert [read(sweep / row["name"] / "results.json")["score"] for row in rows[:2]] == [
        None,
        rows[1]["score"],
    ]
    written = {folder: (folder / "results.json").stat().st_mtime_ns for folder in runs(sweep)}

    more = ["train", *TINY, "supplements=sample_related", "seed=0,1", *SCREEN, f"out={sweep}"]
    assert "2 to launch, 2 finished" in cli(*more).err
    assert all((f / "results.json").stat().st_mtime_ns == time for f, time in written.items())
    merged = read(sweep / "plan.json")
    assert (merged["scorer"], merged["top_k"], len(merged["conditions"])) == ("cosine_ttr", None, 5)
    assert sorted(sweep / c["name"] for c in merged["conditions"] if c["launched"]) == runs(sweep)
    assert [path.name for path in Path().iterdir()] == [sweep.name]

    script = f"import sys; from udparse.cli.main import main; main({more}); print(*sys.modules)"
    again = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "0 to launch, 4 finished" in again.stderr
    assert "torch" not in again.stdout.split()


def test_edited_data_is_refused_and_a_copy_with_other_line_ends_is_not(cli):
    path = Path(copy(TARGET, "mine.conllu"))
    command = "train", "-m", *TINY, "target=mine.conllu", "supplements=none", "out=sweep"
    cli(*command)
    text = path.read_bytes()
    path.write_bytes(text.replace(b"\n\n", b"\n\n\n"))
    assert "1 finished" in cli(*command).err
    path.write_bytes(text.replace(b"\tobj\t", b"\tobl\t"))
    outcome = cli(*command, "seed=1,0")
    assert outcome.status
    assert "differs in the target data" in outcome.err
    assert len(runs(Path("sweep"))) == 1


def test_failures_stop_nothing_are_listed_and_are_tried_again(cli, monkeypatch):
    def flaky(plan, started, train=run.train):
        return train(plan, started) if plan.training.seed == 1 else 1 / 0

    command = "train", "-m", *TINY, "supplements=none", "seed=0,1,2", "out=sweep"
    with monkeypatch.context() as patch:
        patch.setattr(run, "train", flaky)
        outcome = cli(*command)
    summary = outcome.err.partition("2 of 3 jobs failed:")[2]
    assert outcome.status
    assert summary.count("ZeroDivisionError") == 2
    assert "Traceback" in next(Path("sweep/failures").iterdir()).read_text(encoding="utf-8")
    assert len(runs(Path("sweep"))) == 1
    assert cli(*command).status == 0
    assert len(runs(Path("sweep"))) == 3
    assert not list(Path("sweep/failures").iterdir())


def test_her_studies_have_the_conditions_of_her_tables(cli, plan, monkeypatch):
    """One word stands in for each treebank, since a plan's conditions do not depend on it."""

    def table(name):
        with (REFERENCE / f"gokcen-{name}.tsv").open(encoding="utf-8") as stream:
            return list(csv.DictReader(stream, delimiter="\t"))

    def pairs(study):
        rows = plan(f"experiment=gokcen_{study}")
        assert all(row["launched"] and "dissertation" in name for name, row in rows.items())
        return [(row["target"], ",".join(row["supplements"])) for row in rows.values()]

    single = {(row["treebank"], "") for row in table("single-source")}
    multi = {(row["target"], row["supplements"]) for row in table("multi-source")}
    for code in {code for pair in single | multi for code in ",".join(pair).split(",") if code}:
        Path("ud", code).mkdir(parents=True)
        write(Path(f"ud/{code}/{code}-ud-train.conllu"), [Sentence.of([code], "X", [0], ["root"])])
    monkeypatch.setenv("UD_TREEBANKS", "ud")
    assert set(pairs("single_source")) == single
    assert set(pairs("multi_source")) == multi | {(target, "") for target, _ in multi}
    tuned = [pair for pair in pairs("fine_tuning") if pair[1]]
    assert set(tuned) < multi
    assert len(tuned) == 2 * len(set(tuned))
    assert len(pairs("subsampled")) == 14 + 7
    assert len(pairs("zero_shot")) == 15 + 5
    shutil.rmtree("ud/ar_padt")
    outcome = cli("train", "experiment=gokcen_multi_source", "target=mt_mudt", "dry_run=true")
    assert "udparse fetch treebanks=ar_padt" in outcome.err
    assert "5 to launch" in outcome.err
