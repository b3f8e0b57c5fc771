import csv
import json
import shutil

import pytest
from browser import browser, visit  # noqa: F401
from hypothesis import given
from hypothesis import strategies as st
from run_folders import SENTENCES, WORDS, write_run

from udparse.plugin import Corpus, compare, find
from udparse_report.significance import holm

TARGET, RELATED, UNRELATED = "sample_target", "sample_related", "sample_unrelated"
HOSTILE = '=<img src=x onerror="alert(1)"></svg>$\\bad{$ 語\x07'


def write_plan(folder, jobs, **changes):
    keys = "name", "supplements", "score", "words", "launched"
    rest = {"target": TARGET, "seed": 0, "reason": "its score"}
    plan = {"format_version": 1, "scorer": "cosine_ttr", "threshold": 0.25, "top_k": None}
    plan["conditions"] = [rest | dict(zip(keys, job, strict=True)) for job in jobs]
    (folder / "plan.json").write_text(json.dumps(plan | changes))


def copy_of(name, new_name, folder):
    return Corpus(new_name, [folder.joinpath(shutil.copy(find(name).corpus.files[0], folder))])


@pytest.fixture
def runs(tmp_path):
    return tmp_path / "runs"


@pytest.fixture
def sweep(runs):
    for seed in 0, 1:
        write_run(runs / f"alone-{seed}", seed=seed, right=8 + seed)
        write_run(runs / f"related-{seed}", [RELATED], seed, 10 + 2 * seed, seconds=30)
        write_run(runs / f"unrelated-{seed}", [UNRELATED], seed, 7 + seed, seconds=30)
    return runs


@pytest.fixture
def report(cli, runs):
    """The JSON document, with the page's path."""

    def make():
        page = runs.parent / "study.html"
        outcome = cli("report", f"runs={runs}", f"output={page}", "format=json")
        assert outcome.status == 0, outcome.err
        return json.loads(outcome.out) | {"page": page}

    return make


@pytest.fixture
def table(runs):
    """The rows alone, without the cost of drawing."""
    from udparse_report.study import read_study

    return lambda *keys: [tuple(row[key] for key in keys) for row in read_study(runs).rows()]


def kinds(page):
    return page.locator("figure").evaluate_all("all => all.map(each => each.className)")


def test_a_sweep_has_every_figure_and_its_table(sweep, report, visit, cli):  # noqa: F811
    made = report()
    with made["page"].with_suffix(".tsv").open(encoding="utf-8") as stream:
        alone, related, unrelated = csv.DictReader(stream, delimiter="\t")
    assert [row["verdict"] for row in (alone, related, unrelated)] == ["baseline", "helps", "hurts"]
    assert (related["las"], related["baseline_las"], related["gain"]) == ("55", "42.5", "12.5")
    assert float(related["las_sd"]) == pytest.approx(50**0.5, 1e-5)
    ranking = cli("rank", f"target={TARGET}", "scorer=cosine_ttr", "format=json")
    ranked = json.loads(ranking.out)["candidates"]
    assert [row["score"] for row in made["conditions"][1:]] == [c["score"] for c in ranked]

    page = visit(made["page"])
    assert page.inner_text("h1") == "Supplements helped in 1 of 2 conditions, and hurt in 1"
    assert "+12.5\nwith sample_related" in page.inner_text(".card")
    across = ["score", "cosine", "ttr", "relatedness", "size", "las"]
    assert kinds(page) == [*across, "similarity", "own-score", "dev_las", "loss"]
    assert page.locator(".bar circle").count() == 4
    ids = page.locator("[id]").evaluate_all("all => all.map(each => each.id)")
    assert len(ids) == len(set(ids))
    assert page.locator(".score use").evaluate_all("all => all.every(u => u.getBBox().width > 0)")
    for width in 1100, 380:
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_real_runs_are_read(runs, cli, table):
    brief = "recipe=quick", "recipe.phases.mixture.epochs=1", "recipe.phases.mixture.passes=0.1"
    brief += "recipe.phases.target.epochs=1", "target_sentences=5", "threads=1"
    for name in "none", RELATED:
        assert cli("train", *brief, f"supplements={name}", f"out={runs / name}").status == 0
    alone, related = (
        json.loads((runs / name / "results.json").read_text("utf-8"))["test"]["las"]
        for name in ("none", RELATED)
    )
    assert table("las", "gain") == [(alone, None), (related, related - alone)]
    assert all(table("p_holm", "score", "spelling", "transition_ttr")[1])


def test_runs_are_read_whatever_keys_their_version_had(runs, table):
    write_run(runs / "alone", retired=1)
    write_run(runs / "related", [RELATED], right=12, retired=1)
    (runs / "related/config.yaml").write_text("supplements: auto\nretired: 1\nseed: {a: b}\n")
    write_run(runs / "later", added={"key": 2})
    assert set(table("settings", "gain")) == {
        ("added.key=null, retired=1", None),
        ("added.key=null, retired=1", 20),
        ("added.key=2, retired=null", None),
    }


def test_p_values_are_two_sided_and_corrected(runs, table):
    marginal = [10] * 26 + [6] * 13 + [8]
    write_run(runs / "alone")
    write_run(runs / "marginal", [RELATED], right=marginal)
    one_sided = compare([(WORDS, n) for n in marginal], [(WORDS, 8)] * SENTENCES).p_value
    _, (p_value, verdict) = table("p_holm", "verdict")
    assert (p_value, verdict) == (pytest.approx(2 * one_sided, abs=1e-3), "helps")
    for cap in 100, 200, 300:
        write_run(runs / f"same-{cap}", [UNRELATED], cap=cap)
    assert table("p_holm", "verdict")[1] == (pytest.approx(4 * p_value), "unclear")


@given(st.lists(st.floats(0, 1), max_size=12))
def test_holm_matches_its_definition(p_values):
    def naive(p):
        return min(1, max(q * sum(r >= q for r in p_values) for q in p_values if q <= p))

    assert holm(p_values) == pytest.approx(list(map(naive, p_values)))


def test_seeds_that_disagree_are_unclear(runs, table):
    for seed, right in enumerate([14, 7]):
        write_run(runs / f"alone-{seed}", seed=seed)
        write_run(runs / f"related-{seed}", [RELATED], seed, right)
    _, (p_value, verdict) = table("p_holm", "verdict")
    assert (p_value < 0.05, verdict) == (True, "unclear")


@pytest.mark.parametrize(
    "change",
    [{"recipe": {"dropout": 0.5}}, {"seed": 1}, {"split": "dev"}, {"target_sentences": 5}],
    ids=str,
)
def test_a_run_that_differs_in_more_is_no_baseline(runs, table, change):
    write_run(runs / "alone", **change)
    write_run(runs / "related", [RELATED], right=12)
    assert set(table("verdict", "gain")) == {("baseline", None), ("no baseline", None)}


def test_ways_of_using_a_supplement_share_a_baseline_and_are_not_pooled(runs, table):
    for seed in 0, 1:
        write_run(runs / f"alone-{seed}", seed=seed)
        write_run(runs / f"plain-{seed}", [RELATED], seed, 12)
        write_run(runs / f"joined-{seed}", [RELATED], seed, 11, fine_tune=False)
        write_run(runs / f"capped-{seed}", [RELATED], seed, 10, named=[{"cap": 50}])
    assert table("settings", "seeds", "gain")[1:] == [
        ("fine_tune=true", 2, 20),
        ("fine_tune=false", 2, 15),
        ("fine_tune=true, sample_related cap=50", 2, 10),
    ]


def test_setups_are_drawn_apart(sweep, report, visit):  # noqa: F811
    write_run(sweep / "other/alone", right=2, recipe={"dropout": 0.5})
    write_run(sweep / "other/related", [RELATED], right=3, recipe={"dropout": 0.5})
    made = report()
    last = made["conditions"][-1]
    assert (last["settings"], last["gain"]) == ("recipe.dropout=0.5", 5)
    page = visit(made["page"])
    assert "n = 2" in page.text_content("figure.size")
    assert "recipe.dropout" in page.inner_text("#setups")


def test_a_subsampled_target_is_measured_on_its_samples(runs, table):
    write_run(runs / "whole")
    for seed in 0, 1:
        write_run(runs / f"part-{seed}", seed=seed, target_sentences=3)
    part, whole = table("settings", "seeds", "transition_ttr")
    assert part[:2] == ("target_sentences=3", 2)
    assert part[2] > whole[2]


def test_the_plan_gives_scores_and_the_time_saved(sweep, report, visit):  # noqa: F811
    jobs = [
        ("alone-0", [], None, 100, True),
        ("related-0", [RELATED], 0.5, 300, True),
        ("unrelated-0", [UNRELATED], 0.1, 300, False),  # trained all the same, so no saving
        ("between", ["a"], 0.02, 200, False),
        ("beyond", ["b"], 0.01, 900, False),
        ("waiting", ["c"], 0.4, 300, True),
    ]
    write_plan(sweep, jobs, scorer="mine")
    made = report()
    found = [(row["scorer"], row["score"], row["verdict"]) for row in made["conditions"][1::2]]
    assert found == [("mine", 0.5, "helps"), ("mine", 0.02, "skipped")]
    assert made["left_out"] == {"Planned but not started": ["waiting"]}
    page = visit(made["page"])
    assert "skipped 2 of 6 runs. That saved an estimated 50 s" in page.inner_text("#screening")
    assert "0.25 (dashed), 1 of 1 helped. Under it, 0 of 1" in page.inner_text("figure.score")


def test_broken_runs_are_listed_and_stop_nothing(sweep, report, visit):  # noqa: F811
    shutil.copytree(sweep / "alone-0", sweep / "copy")
    (sweep / "alone-1/results.json").unlink()
    (sweep / "unrelated-0/results.json").write_text('{"format_version": 1, "data": []}')
    (sweep / "unrelated-1/run.json").write_text('{"format_version": 9}')
    (sweep / "plan.json").write_text("{")
    made = report()
    assert made["left_out"] == {
        "Unfinished": ["alone-1"],
        "Damaged or missing files": ["unrelated-0", "plan.json"],
        "Written by a later udparse": ["unrelated-1"],
        "The same run as in another folder": ["copy"],
        "No baseline of the same seed": ["related-1"],
    }
    assert [(row["seeds"], row["gain"]) for row in made["conditions"]] == [(1, None), (1, 10)]
    assert "alone-1" in visit(made["page"]).inner_text("#left-out")


def test_treebanks_that_are_gone_cost_only_their_metrics(runs, tmp_path, table):
    target, polish = copy_of(TARGET, "hsb_ufal", tmp_path), copy_of(RELATED, "pl_pdb", tmp_path)
    for corpus in target, polish:
        corpus.files = (corpus.files[0].rename(tmp_path / f"{corpus.name}.conllu"),)
    write_run(runs / "alone", target=target)
    write_run(runs / "polish", [polish], right=12, target=target)
    assert table("score")[1][0] > 0
    polish.files[0].unlink()
    assert table("gain", "relatedness", "score")[1] == (20, "same genus", None)


@pytest.mark.parametrize(
    ("run", "headline"),
    [
        ({}, "1 run without supplements"),
        ({"supplements": [RELATED]}, "1 run, with no baseline to compare with"),
        ({"supplements": [RELATED], "split": None}, "1 run, with no test or dev set to score on"),
    ],
)
def test_one_run(runs, report, visit, run, headline):  # noqa: F811
    write_run(runs, **run)
    page = visit(report()["page"])
    assert page.inner_text("h1") == headline
    assert kinds(page)[-1] == "loss"
    assert not {"None", "nan"} & set(page.inner_text("body").split())


def test_names_stay_text(runs, tmp_path, report, visit):  # noqa: F811
    target, other = (copy_of(name, HOSTILE, tmp_path) for name in (TARGET, RELATED))
    write_run(runs / "alone", target=target)
    write_run(runs / "other", [other], right=12, target=target)
    write_run(runs / "unrelated", [UNRELATED], target=target)
    write_plan(runs, [("x", [HOSTILE], 0.1, 9, False), (HOSTILE, [], 1, 9, True)], scorer=HOSTILE)
    path = report()["page"]
    page, shown = visit(path), HOSTILE.replace("\x07", "\\x07")
    assert page.locator("img").count() == 0
    assert page.inner_text(".target h2").strip() == shown
    assert shown in page.text_content("figure.similarity")
    assert "\t=" not in path.with_suffix(".tsv").read_text("utf-8").replace('"', "")


def test_a_table_of_the_users_is_not_overwritten(sweep, runs, cli, tmp_path):
    keys = "report", f"runs={runs}", f"output={tmp_path / 'notes.html'}"
    assert not cli(*keys).status
    assert not cli(*keys).status
    (notes := tmp_path / "notes.tsv").write_text("word\tgloss\n", encoding="utf-8")
    assert "would be lost" in cli(*keys).err
    assert notes.read_text(encoding="utf-8") == "word\tgloss\n"


def test_mistakes_name_the_way_out(runs, cli, tmp_path):
    assert "not a folder" in cli("report", f"runs={runs}").err
    write_run(runs / "alone")
    results = runs / "alone/results.json"
    assert "ends in .html" in cli("report", f"runs={runs}", f"output={results}").err
    results.unlink()
    outcome = cli("report", f"runs={runs}", f"output={tmp_path / 'study.html'}")
    assert "no finished run. Unfinished: 1." in outcome.err
    assert not list(tmp_path.glob("study.*"))
