"""Fitted thresholds and regressions, as JSON files. Those in the package are the defaults."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from functools import cache
from math import log, sqrt
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from numpy.typing import NDArray

from udparse.plugin import UserError, open_output, unknown, user_path

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Threshold:
    """Improvement is predicted above `value`, or below it if `direction` is -1."""

    command: ClassVar = "thresholds"
    value: float
    direction: int

    def passes(self, metrics: NDArray) -> NDArray:
        return self.direction * metrics > self.direction * self.value


@dataclass(frozen=True)
class Line:
    """LAS against a metric or its logarithm, with what a 95% prediction interval needs."""

    command: ClassVar = "regress"
    logarithmic: bool
    slope: float
    intercept: float
    points: int
    mean: float  # of x
    squares: float  # of x's deviations from its mean
    margin: float  # the residuals' standard error times Student's t

    def expect(self, metric: float) -> dict[str, float]:
        x = log(metric) if self.logarithmic else metric
        las = self.intercept + self.slope * x
        half = self.margin * sqrt(1 + 1 / self.points + (x - self.mean) ** 2 / self.squares)
        bounds = {"las": las, "low": las - half, "high": las + half}
        return {name: min(max(value, 0.0), 100.0) for name, value in bounds.items()}


Fit = TypeVar("Fit", Threshold, Line)


def save(
    file: str, fits: Mapping[str, Fit], source: str, inputs: Iterable[Path], overwrite: bool = False
) -> None:
    command = next(iter(fits.values())).command
    document = {
        "format_version": FORMAT_VERSION,
        "command": command,
        "source": source,
        "metrics": {name: asdict(fit) for name, fit in fits.items()},
    }
    with open_output(file, inputs, overwrite, command) as stream:
        stream.write(json.dumps(document, indent=1) + "\n")


def load(kind: type[Fit], metric: str, file: str | None = None) -> tuple[Fit, str]:
    """A metric's fit, and the name of the results that it was fitted to."""
    refit = f"Write it with: udparse {kind.command} results=... save={file}"
    try:
        document = _default(kind.command) if file is None else _read(user_path(file))
        if (document["format_version"], document["command"]) != (FORMAT_VERSION, kind.command):
            raise ValueError
        if metric not in document["metrics"]:
            raise unknown(f"metric of {file or 'the default fit'}:", metric, document["metrics"])
        fields = document["metrics"][metric]
        return kind(**{name: value + 0 for name, value in fields.items()}), document["source"]
    except OSError as error:
        raise UserError(f"{error.filename}: {error.strerror}. {refit}") from None
    except (ValueError, LookupError, TypeError, AttributeError):
        raise UserError(f"{file} is not a fit that this version can use. {refit}") from None


@cache
def _default(command: str) -> Any:
    return _read(Path(__file__).with_name("defaults") / f"{command}.json")


def _read(path: Path) -> Any:
    return json.loads(path.read_bytes())
