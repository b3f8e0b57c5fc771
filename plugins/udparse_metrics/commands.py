"""`udparse metrics`, `udparse regress` and `udparse thresholds`."""

import logging
from collections import defaultdict
from dataclasses import asdict
from typing import Any, Literal

from udparse.plugin import (
    Corpus,
    UserError,
    find,
    find_all,
    print_json,
    print_table,
    print_tsv,
    user_path,
)

log = logging.getLogger("udparse.metrics")
Format = Literal["table", "json", "tsv"]
PREDICTOR = "ttr.transitions"


def metrics(
    corpus: str,
    against: list[str] | None = None,
    fitted: str | None = None,
    predictor: str = PREDICTOR,
    format: Format = "table",
) -> None:
    """Measure a corpus: n-gram sparsity, size, tree shapes, and the LAS to expect from it.

    Keys:
      corpus=     a UD code, a CoNLL-U file or a treebank's folder (its training set)
      against=    compare it with its own `test` or `dev` set, or with other corpora, joined
      fitted=     a file from `udparse regress save=`, for the LAS to expect (Gokcen's results)
      predictor=  the metric that the LAS is predicted from (ttr.transitions)
      format=     table (default), json or tsv

    Examples:
      udparse metrics corpus=sample_target
      udparse metrics corpus=mt_mudt against=test
      udparse metrics corpus=qtd_sagt against=de_gsd,tr_boun format=json
    """
    from udparse_metrics import fitted as fits
    from udparse_metrics.corpus import corpus_metrics
    from udparse_metrics.families import FAMILIES
    from udparse_metrics.results import join

    line, source = fits.load(fits.Line, predictor, fitted)
    treebank = find(corpus)
    other: Corpus | None = None
    if against in (["test"], ["dev"]):
        if not (other := getattr(treebank, against[0])):
            raise UserError(f"{corpus} has no {against[0]} set. Name a file with against=.")
    elif against:
        other = join(find_all(against))
    values = corpus_metrics(treebank.corpus, other)
    families = [family for family in FAMILIES if f"ttr.{family}" in values]
    if len(families) < len(FAMILIES):
        log.warning("%s has only these n-gram families: %s.", treebank.name, ", ".join(families))
    if predictor in values and (values[predictor] > 0 or not line.logarithmic):
        values |= {f"expected.{k}": v for k, v in line.expect(values[predictor]).items()}
    else:
        log.warning("No LAS is predicted, as that takes the metric %s.", predictor)
    groups: dict[str, dict[str, float]] = defaultdict(dict)
    for name, value in values.items():
        group, _, member = name.rpartition(".")
        groups[group or "against"][member] = value
    if format == "json":
        absent = dict.fromkeys(FAMILIES)
        by_family = {name: absent | group for name, group in groups.items() if "aggregate" in group}
        print_json({"corpus": treebank.name, "families": families} | groups | by_family)
    elif format == "tsv":
        print_tsv([{"metric": name, "value": value} for name, value in values.items()])
    else:
        _print_metrics(groups, f"from {predictor}, fitted to {line.points} targets of {source}")


def _print_metrics(groups: dict[str, dict[str, float]], basis: str) -> None:
    by_family = {name: group for name, group in groups.items() if "aggregate" in group}
    by_family["types"] = {family: round(types) for family, types in groups["types"].items()}
    rows = [{"family": f} | {name: g[f] for name, g in by_family.items()} for f in groups["ttr"]]
    print_table(rows, digits=3)
    for name in ("surface", "trees", "overlap", "against"):
        if name in groups:
            print()
            print_table([{name: key, "value": value} for key, value in groups[name].items()], 3)
    if expected := groups.get("expected"):
        sentence = "\nExpected LAS, trained alone: {las:.0f} (95% interval {low:.0f} to {high:.0f})"
        print(sentence.format(**expected), f"{basis}.", sep=",\n")


def regress(
    results: str,
    setup: int | None = None,
    save: str | None = None,
    threads: int | None = None,
    format: Format = "table",
    overwrite: bool = False,
) -> None:
    """Find the metrics that predict LAS, from the results of training on targets alone.

    Each metric is fitted as it is and as its logarithm, and ranked by the better R². The held-out
    R² predicts each target language from the others.

    Keys:
      results=  a folder of runs, or a TSV file with the columns treebank and las
      setup=    which runs to fit, if the folder has several recipes or settings (it lists them)
      save=     write the lines to a JSON file, for `udparse metrics fitted=`
      overwrite=true
                replace that file even if it holds other work, which is else set aside
      threads=  the most processes to count with (one a core)
      format=   table (default), json or tsv

    Examples:
      udparse regress results=benchmarks/reference/gokcen-single-source.tsv
      udparse regress results=runs/study save=las.json
    """
    from udparse_metrics import fitted as fits
    from udparse_metrics.regression import regress_all
    from udparse_metrics.study import read_results

    path = user_path(results)
    found = regress_all(read_results(path, supplemented=False, setup=setup), threads)
    if save:
        fits.save(save, {r.metric: r.line for r in found}, path.resolve().name, [path], overwrite)
    columns = "r2", "held_out_r2", "p_value", "linear_r2", "log_r2"
    rows = [
        {"metric": r.metric, "form": "log" if r.line.logarithmic else "linear"}
        | {column: getattr(r, column) for column in columns}
        | {"slope": r.line.slope, "intercept": r.line.intercept}
        for r in found
    ]
    _print_ranked(rows, {"targets": found[0].line.points}, format, digits=3)


def thresholds(
    results: str,
    setup: int | None = None,
    direction: Literal["best", "expected"] = "best",
    save: str | None = None,
    threads: int | None = None,
    format: Format = "table",
    overwrite: bool = False,
) -> None:
    """Find the metrics that predict whether a supplement helps, and their thresholds.

    A supplement helps if it gains more than 1 LAS, significantly. p_value is McNemar's test
    against predicting that all help; best_picks counts the targets whose best supplement scored
    highest. The held-out figures predict each target language from the others.

    Keys:
      results=    a folder of runs, or a TSV file with the columns target, supplements,
                  single_source_las, multi_source_las and, if it is known, p_value or p
      setup=      which runs to fit, if the folder has several recipes or settings (it lists them)
      direction=  best (default) fits it too; expected takes more similar to be better
      save=       write the thresholds to a JSON file, for `udparse rank scorer.fitted=`
      overwrite=true
                  replace that file even if it holds other work, which is else set aside
      threads=    the most processes to count with (one a core)
      format=     table (default), json or tsv

    Examples:
      udparse thresholds results=benchmarks/reference/gokcen-multi-source.tsv
      udparse thresholds results=runs/study save=thresholds.json
      udparse rank target=hsb_ufal scorer=cosine_ttr scorer.fitted=thresholds.json
    """
    from udparse_metrics import fitted as fits
    from udparse_metrics.study import read_results
    from udparse_metrics.thresholds import Conditions

    path = user_path(results)
    conditions = Conditions(read_results(path, supplemented=True, setup=setup))
    found = conditions.predictors(direction == "best", threads)
    if save:
        chosen = {p.metric: p.threshold for p in found if p.threshold}
        fits.save(save, chosen, path.resolve().name, [path], overwrite)
    rows = []
    for predictor in found:
        row: dict[str, Any] = {"metric": predictor.metric, "direction": None, "threshold": None}
        if threshold := predictor.threshold:
            row |= {"direction": "+" if threshold.direction > 0 else "-"}
            row |= {"threshold": threshold.value}
        for name, value in asdict(predictor.fitted).items():
            row |= {name: value, f"held_out_{name}": getattr(predictor.held_out, name, None)}
        rows.append(row)
    counts = {
        "conditions": len(conditions.results),
        "significant": int(conditions.significant.sum()),
        "targets_with_a_choice": len(conditions.choices),
    }
    _print_ranked(rows, counts, format, digits=1)


def _print_ranked(rows: list[dict], counts: dict[str, int], format: Format, digits: int) -> None:
    rows = [{"rank": place} | row for place, row in enumerate(rows, 1)]
    if format == "json":
        print_json(counts | {"metrics": rows})
    elif format == "tsv":
        print_tsv(rows)
    else:
        print_table([dict(_cell(*cell) for cell in row.items()) for row in rows], digits)
        print("\n" + ", ".join(f"{n} {name.replace('_', ' ')}" for name, n in counts.items()))


def _cell(column: str, value: Any) -> tuple[str, Any]:
    """Short enough for a terminal, and with numbers of any magnitude legible."""
    if value is not None and column.endswith("p_value"):
        value = f"{value:.1e}"
    elif value is not None and column in ("threshold", "slope", "intercept"):
        value = f"{value:.4g}"
    return column.replace("held_out_", "held-out ").replace("_value", ""), value
