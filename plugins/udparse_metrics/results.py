"""The score of a trained parser, with the corpora behind it."""

import logging
import math
from collections.abc import Iterable
from dataclasses import dataclass

from udparse.plugin import Corpus, LeftOut
from udparse_metrics.languages import language_code

log = logging.getLogger("udparse.metrics")

SIGNIFICANCE = 0.05
NAMES_SHOWN = 20


@dataclass(frozen=True)
class Result:
    """A target trained alone, or with supplements."""

    target: Corpus
    test: Corpus | None
    las: float
    supplement: Corpus | None = None
    gain: float = 0.0  # over the target alone
    improvement: float = 0.0  # the gain, or 0 if that is known not to be significant

    @property
    def language(self) -> str:
        return language_code(self.target.name)


def join(corpora: Iterable[Corpus]) -> Corpus:
    parts = list(corpora)
    return Corpus("+".join(c.name for c in parts), [file for c in parts for file in c.files])


def number(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(text)
    return number


def warn(left_out: LeftOut) -> None:
    for cause, repeated in left_out.items():
        names = list(dict.fromkeys(repeated))
        more = f" and {len(names) - NAMES_SHOWN} more" if names[NAMES_SHOWN:] else ""
        log.warning("Left out. %s: %s%s.", cause, ", ".join(names[:NAMES_SHOWN]), more)
