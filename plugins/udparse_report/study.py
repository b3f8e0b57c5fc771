"""All that the report says of a folder, and the same as rows of a table."""

from collections import defaultdict
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

from udparse.plugin import Keys, LeftOut, Run, UserError, printable, read_runs, read_sweeps
from udparse_metrics.api import Condition, Target, arrange, deviation, differences
from udparse_report.measures import Measurer, Measures
from udparse_report.screening import Screening, account_for
from udparse_report.significance import assign_p_values

KEYS_IN_A_NAME = 2


@dataclass(frozen=True)
class Setup:
    """The targets trained with one recipe and one set of options."""

    name: str  # empty if it is the only one
    values: dict[str, str]  # of the keys on which the study's setups differ
    targets: list[Target]


@dataclass(frozen=True)
class Study:
    folder: Path
    runs: list[Run]
    setups: list[Setup]
    measures: dict[Condition, Measures]
    screenings: list[Screening]
    left_out: LeftOut

    @property
    def targets(self) -> list[Target]:
        return [target for setup in self.setups for target in setup.targets]

    def rows(self) -> list[dict[str, Any]]:
        """One for each condition: those trained, then those skipped."""
        rows = [
            self.row(setup, target, condition)
            for setup in self.setups
            for target in setup.targets
            for condition in target.conditions
        ]
        for screening in self.screenings:
            plan = screening.plan
            rows += [
                dict.fromkeys(rows[0])
                | {"target": each.target, "supplements": each.supplements, "verdict": "skipped"}
                | {"scorer": plan.scorer, "threshold": plan.threshold, "score": each.score}
                for each in screening.skipped
            ]
        return rows

    def row(self, setup: Setup, target: Target, condition: Condition) -> dict[str, Any]:
        runs, baselines = condition.runs, condition.baselines
        return {
            "target": condition.first.target_name,
            "supplements": condition.supplements or "none",
            "settings": ", ".join(filter(None, [setup.name, target.variant, condition.variant])),
            "verdict": condition.verdict,
            "split": condition.first.split,
            "seeds": len(runs),
            "las": condition.mean(),
            "las_sd": condition.spread,
            "baseline_las": Condition(baselines).mean(),
            "gain": condition.gain,
            "gain_sd": deviation(condition.gains),
            "p_value": condition.p_value,
            "p_holm": condition.p_holm,
            "uas": condition.mean("uas"),
            "upos": condition.mean("upos"),
            **asdict(self.measures[condition]),
            "target_words": round(fmean(run.target_words for run in runs)),
            "supplement_words": round(fmean(sum(s.words for s in r.supplements) for r in runs)),
            "seconds": sum(run.seconds for run in runs),
            "seen": max(run.seen for run in runs),
            "folders": " ".join(_within(self.folder, str(run.folder)) for run in runs),
        }


def read_study(folder: Path) -> Study:
    left_out: LeftOut = defaultdict(list)
    runs, plans = read_runs(folder, left_out), read_sweeps(folder, left_out)
    if not runs:
        found = "".join(f" {cause}: {len(paths)}." for cause, paths in left_out.items())
        raise UserError(
            f"{folder} holds no finished run.{found} Name the out= of a `udparse train` or of a "
            "sweep, once a run there has finished."
        )
    targets = arrange(runs, left_out)
    assign_p_values(condition for target in targets for condition in target.supplemented)
    measure = Measurer(plans, left_out)
    measures = {c: measure(c) for target in targets for c in target.conditions}
    screenings = [account_for(plan, runs) for plan in plans]
    for cause, paths in left_out.items():
        left_out[cause] = list(dict.fromkeys(_within(folder, path) for path in paths))
    return Study(folder, runs, _setups(targets), measures, screenings, left_out)


def _setups(targets: list[Target]) -> list[Setup]:
    alike: dict[Keys, list[Target]] = defaultdict(list)
    for target in targets:
        alike[target.first.setup].append(target)
    setups = []
    for number, (settings, values) in enumerate(differences(list(alike)).items(), 1):
        name = ", ".join(f"{key}={value}" for key, value in values.items())
        if len(values) > KEYS_IN_A_NAME:
            name = f"setup {number}"
        setups.append(Setup(name, values, alike[settings]))
    return setups


def _within(folder: Path, path: str) -> str:
    return printable(Path(path).relative_to(folder) if Path(path).is_relative_to(folder) else path)
