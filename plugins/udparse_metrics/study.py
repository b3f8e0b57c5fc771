"""A study's results, from a table or a folder of runs."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from udparse import plugin
from udparse.plugin import Keys, UserError, read_runs
from udparse_metrics.conditions import Condition, arrange, distinguish
from udparse_metrics.results import LeftOut, Result, warn
from udparse_metrics.sources import Sources
from udparse_metrics.tables import read_table

SETTINGS_SHOWN = 200  # characters


def read_results(path: Path, supplemented: bool, setup: int | None = None) -> list[Result]:
    """Those with supplements or those without, if their corpora are on disk as they were."""
    left_out: LeftOut = defaultdict(list)
    if path.is_dir():
        targets, sources = arrange(read_runs(path, left_out), left_out), Sources(left_out)
        conditions = [
            condition
            for target in targets
            for condition in target.conditions
            if bool(condition.supplements) == supplemented and _usable(condition, left_out)
        ]
        results = [r for c in _of_one_setup(conditions, setup) for r in _results(c, sources)]
    elif setup is None:
        results = [r for r in read_table(path, left_out) if bool(r.supplement) == supplemented]
    else:
        raise UserError(f"setup= chooses among a folder's runs, and {path} is a file. Drop it.")
    warn(left_out)
    return results


def _usable(condition: Condition, left_out: LeftOut) -> bool:
    faults = {
        "No score": not condition.first.split,
        "Not trained on its target": not condition.first.target_words,
        "No baseline of the same seed and settings": condition.verdict == "no baseline",
    }
    if cause := next(filter(faults.get, faults), None):
        left_out[cause] += [str(run.folder) for run in condition.runs]
    return not cause


def _of_one_setup(conditions: list[Condition], setup: int | None) -> list[Condition]:
    """A fit to runs of different settings would take their effect for the metric's."""
    alike: dict[Keys, list[Condition]] = defaultdict(list)
    for condition in conditions:
        alike[condition.first.setup | condition.first.treatment].append(condition)
    order = sorted(alike, key=sorted)
    if not order or (setup is None and len(order) == 1):
        return conditions
    if setup is not None and 1 <= setup <= len(order):
        return alike[order[setup - 1]]
    labels, lines = distinguish(order), []
    for number, settings in enumerate(order, 1):
        folders = [run.folder for condition in alike[settings] for run in condition.runs]
        label = labels[settings][:SETTINGS_SHOWN] + "..." * (len(labels[settings]) > SETTINGS_SHOWN)
        lines.append(f"\n  setup={number}  {folders[0]} and {len(folders) - 1} more  {label}")
    raise UserError("A fit takes runs of the same settings. Choose from these:" + "".join(lines))


def _results(condition: Condition, sources: Sources) -> Iterator[Result]:
    """The mean over the seeds, or a result for each where they drew different samples."""
    first = condition.first
    test = sources.whole(first.scored_on) if first.scored_on else None
    supplement = sources.supplements(first)
    if first.supplements and not supplement:
        return
    targets = {run.seed: sources.target(run) for run in condition.runs}
    for target in {target.digest: target for target in targets.values() if target}.values():
        seeds = {seed for seed, other in targets.items() if other and other.digest == target.digest}
        part = Condition(
            [run for run in condition.runs if run.seed in seeds],
            [run for run in condition.baselines if run.seed in seeds],
        )
        gain = part.gain or 0.0
        counts = part.counts
        improvement = plugin.compare(counts[0], counts[1]).improvement if counts else gain
        yield Result(target, test, part.mean() or 0.0, supplement, gain, improvement)
