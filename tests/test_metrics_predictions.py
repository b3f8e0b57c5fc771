import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from run_folders import write_run
from scipy import stats

from udparse.plugin import Corpus, find, subsample
from udparse_metrics.cache import fingerprint
from udparse_metrics.fitted import Line, Threshold, load
from udparse_metrics.regression import regress
from udparse_metrics.results import Result
from udparse_metrics.study import read_results
from udparse_metrics.thresholds import Conditions, best_threshold

REFERENCE = Path(__file__).parents[1] / "benchmarks/reference"


def by_metric(outcome):
    return {row["metric"]: row for row in json.loads(outcome.out)["metrics"]}


def test_a_regression_equals_least_squares_by_hand():
    rng = np.random.default_rng(0)
    size = rng.uniform(10, 1000, 12)
    x, languages = np.log(size), np.repeat(list("abcdef"), 2)
    las = 10 * x + rng.normal(0, 1, 12)
    found = regress("size", size, las, languages)
    assert found.line.logarithmic
    assert found.r2 == pytest.approx(np.corrcoef(x, las)[0, 1] ** 2)
    others = [languages != language for language in languages]
    held = [np.polyval(np.polyfit(x[o], las[o], 1), at) for o, at in zip(others, x, strict=True)]
    assert found.held_out_r2 == pytest.approx(1 - np.mean((las - held) ** 2) / las.var())
    design, new = np.column_stack([x, np.ones(12)]), np.array([5, 1])
    weights, [squares], *_ = np.linalg.lstsq(design, las)
    half = 2.22814 * np.sqrt(squares / 10 * (1 + new @ np.linalg.inv(design.T @ design) @ new))
    expected = {"las": new @ weights, "low": new @ weights - half, "high": new @ weights + half}
    assert found.line.expect(np.exp(5)) == pytest.approx(expected)
    assert regress("constant", np.ones(12), las, languages) is None


@pytest.mark.parametrize("seed", range(10))
def test_two_languages_predict_a_third_by_the_linear_form(seed):
    x = np.random.default_rng(seed).uniform(1, 50, 3)
    assert regress("x", x, 2 * x + 1, np.arange(3)).held_out_r2 == pytest.approx(1)


@pytest.mark.parametrize("seed", range(10))
def test_p_values_equal_those_of_scipy_stats(seed):
    rng = np.random.default_rng(seed)
    x, las = rng.normal(size=(2, 3 + seed))
    found = regress("x", x - x.min(), las, np.arange(len(x)))
    assert found.p_value == pytest.approx(stats.linregress(x, las).pvalue)
    gains, predicted = rng.choice([0, 5], 30), np.arange(30) > 2 * seed
    conditions = Conditions([Result(Corpus("t"), None, 0, Corpus("s"), g, g) for g in gains])
    exact = stats.binomtest(sum(gains[~predicted] == 0), sum(~predicted))
    assert conditions.outcome(predicted).p_value == pytest.approx(exact.pvalue)
    assert conditions.outcome(np.ones(30, bool)).p_value == 1


def test_fitting_does_not_wait_for_scipy_stats():
    code = "import sys, udparse_metrics.regression, udparse_metrics.thresholds; print(*sys.modules)"
    assert "scipy.stats" not in subprocess.check_output([sys.executable, "-c", code], text=True)


@pytest.mark.parametrize("seed", range(20))
def test_the_threshold_is_the_best_of_all(seed):
    rng = np.random.default_rng(seed)
    values, truth = rng.integers(0, 8, 25).astype(float), rng.random(25) < 0.5

    def quality(threshold):
        passes = threshold.passes(values)
        return 2 * (passes & truth).sum() / (passes.sum() + truth.sum()), (passes == truth).sum()

    every = [Threshold(v + 0.5, d) for v in np.unique(values)[:-1] for d in (1, -1)]
    assert quality(best_threshold(values, truth, [1, -1])) == max(map(quality, every))


def test_held_out_figures_leave_out_a_whole_language():
    names = ["en_gum", "en_lines", "tr_boun", "tr_boun", "fi_tdt", "fi_tdt"]
    values, gains = np.array([2.0, 3, 1, 9, 0, 8]), [5, 5, 0, 5, 1, 5]
    rows = zip(names, gains, strict=True)
    conditions = Conditions([Result(Corpus(n), None, 0, Corpus("s"), g, g) for n, g in rows])
    fitted = conditions.outcome(values > 1.5, values)
    assert (fitted.f1, fitted.accuracy, fitted.p_value, fitted.best_picks) == (100, 100, 0.5, 2)
    # Without English the threshold is 4.5, and misses both; without Turkish it is 1.
    assert conditions.held_out(values, [1, -1]).accuracy == pytest.approx(100 * 4 / 6)


@pytest.fixture
def study(tmp_path):
    """Runs in which the related sample helps, and the other gains a little, by chance."""

    sample = find("sample_target")
    for size in (4, 8, 16):
        file = tmp_path / f"first{size}.conllu"
        text = "".join(s.to_conllu() for s in sample.corpus.sentences[:size])
        file.write_text(text, encoding="utf-8")
        gains = {"": [0] * 20, "sample_related": [2] * 20, "sample_unrelated": [4, -3] * 10}
        for seed, (name, gain) in ((s, item) for s in (0, 1) for item in gains.items()):
            right = [size // 2 + 2 * seed + 1 + g for g in gain]
            folder = tmp_path / f"runs/{size}/{name or 'none'}-{seed}"
            write_run(folder, [name] * bool(name), seed, right, target=find(str(file)).corpus)
    return tmp_path / "runs"


def test_runs_are_paired_by_seed_and_bootstrapped(study):
    results = [r for r in read_results(study, True) if r.target.name == "first4"]
    found = {r.supplement.name: (r.gain, r.improvement) for r in results}
    assert found == {
        "sample_related": pytest.approx((10, 10)),
        "sample_unrelated": pytest.approx((2.5, 0)),
    }


def test_fits_from_runs_are_saved_and_used(study, cli, tmp_path):
    fit, line = tmp_path / "fit.json", tmp_path / "line.json"
    rows = by_metric(cli("thresholds", f"results={study}", f"save={fit}", "format=json"))
    best = rows["cosine_ttr.aggregate"]
    assert (best["f1"], best["best_picks"], best["direction"]) == (100, 3, "+")
    ranked = cli("rank", "target=sample_target", "scorer=cosine_ttr", f"scorer.fitted={fit}")
    assert f"threshold of {best['threshold']:.3f}" in ranked.err
    rows = by_metric(cli("regress", f"results={study}", f"save={line}", "format=json"))
    assert rows["surface.sentences"]["r2"] == pytest.approx(1)
    arguments = "metrics", "corpus=sample_target", "predictor=surface.sentences", "format=json"
    expected = json.loads(cli(*arguments, f"fitted={line}").out)["expected"]
    sentences = len(find("sample_target").corpus.sentences)
    assert expected["las"] == pytest.approx(min(100, (sentences + 4) * 2.5))
    assert "udparse regress" in cli(*arguments, f"fitted={fit}").err
    assert "all_significant" in cli("thresholds", f"results={study}").out


def test_damaged_runs_and_changed_data_are_left_out(study, caplog):
    (study / "8/sample_related-0/results.json").write_text("{")
    with (study.parent / "first4.conllu").open("a") as stream:
        stream.write(find("sample_related").corpus.sentences[0].to_conllu())
    assert {result.target.name for result in read_results(study, True)} == {"first8", "first16"}
    assert "Damaged" in caplog.text
    assert "no longer on disk, so not measured: first4" in caplog.text


def test_an_untidy_file_has_not_changed(tmp_path):
    text = "".join(s.to_conllu() for s in find("sample_target").corpus)
    (file := tmp_path / "untidy.conllu").write_text(text.replace("\n\n", "\n\n\n"), "utf-8")
    write_run(tmp_path / "run", target=find(str(file)).corpus)
    assert [result.target.files for result in read_results(tmp_path, False)] == [(file,)]


def test_runs_of_other_settings_are_not_pooled(study, cli):
    write_run(study / "dropout/alone", right=2, recipe={"dropout": 0.5})
    refusal = cli("regress", f"results={study}")
    assert refusal.status and "setup=2" in refusal.err and "recipe.dropout=0.5" in refusal.err
    assert "3 targets" in cli("regress", f"results={study}", "setup=1").out
    assert [result.las for result in read_results(study, False, 2)] == [10]
    assert len(read_results(study, True)) == 6
    write_run(study / "dropout/joined", ["sample_related"], recipe={"dropout": 0.5}, cap=50)
    assert "cap=50" in cli("thresholds", f"results={study}").err


def test_a_subsampled_target_is_measured_as_it_was_trained_on(tmp_path):
    whole = find("sample_related").corpus
    for seed in 3, 4:
        write_run(tmp_path / str(seed), [], seed, seed, "dev", target=whole, target_sentences=5)
    found = [(result.target.sentences, result.las) for result in read_results(tmp_path, False)]
    assert found == [(subsample(whole, seed, 5, None).sentences, 5 * seed) for seed in (3, 4)]


def test_a_table_with_p_values(study, cli):
    table = study.parent / "results.tsv"
    text = (
        "target\tsupplements\tsingle_source_las\tmulti_source_las\tp_value\n"
        "first4.conllu\tsample_related,sample_unrelated\t10\t20\t0.01\n"
        "first4.conllu\tsample_unrelated\t10\t13\t0.3\n"
        "first8.conllu\tnowhere\t10\t13\t\n"
    )
    for heading in "p", "P-value", "pvalue", "p.val", "p_value":
        table.write_text(text.replace("p_value", heading))
        assert [(r.gain, r.improvement) for r in read_results(table, True)] == [(10, 10), (3, 0)]
    assert "needs 3 targets" in cli("regress", f"results={table}").err
    assert "would overwrite" in cli("thresholds", f"results={table}", f"save={table}").err
    table.write_text(text.replace("\t20\t", "\ttwenty\t"))
    assert "results.tsv:2" in cli("thresholds", f"results={table}").err
    table.write_text(text.replace("single_source_las", "Single-source LAS"))
    assert [result.las for result in read_results(table, False)] == [10]
    table.write_text(text.replace("first4.conllu", ""))
    assert "results.tsv:2: target is empty" in cli("regress", f"results={table}").err
    table.write_text("corpus,score\na,1\n")
    assert "separated by tabs" in cli("regress", f"results={table}").err


def test_transition_ttr_predicts_her_las_and_is_the_default(ud):
    results = read_results(REFERENCE / "gokcen-single-source.tsv", False)
    columns = [
        (fingerprint(r.target).counts["transitions"].ttr, r.las, r.language) for r in results
    ]
    found = regress("ttr", *map(np.array, zip(*columns, strict=True)))
    assert (found.line.points, found.r2 > 0.95) == (19, True)
    assert load(Line, "ttr.transitions")[0].slope == pytest.approx(found.line.slope)
