"""What a user asks of a run's data."""

from dataclasses import dataclass
from typing import Any, Literal

from pydantic import ConfigDict, PositiveFloat, PositiveInt, with_config

from udparse.mixing.pool import Licences


@with_config(ConfigDict(extra="forbid", coerce_numbers_to_str=True))
@dataclass(frozen=True)
class Supplement:
    corpus: str
    weight: PositiveFloat = 1.0
    cap: PositiveInt | None = None  # words


@dataclass(frozen=True)
class Target:
    """A treebank, and the part of it that a run may learn from."""

    name: str
    dev: str | None
    test: str | None
    sentences: int | None
    words: int | None
    seed: int  # of that sample
    zero_shot: bool

    @property
    def is_sampled(self) -> bool:
        return bool(self.sentences or self.words)


@dataclass(frozen=True)
class Request:
    target: Target
    supplements: Literal["auto", "all"] | list[Supplement]
    pool: tuple[str, ...] | None
    licences: Licences
    exclude: tuple[str, ...]
    related: tuple[str, ...]  # languages, as the catalogue names them
    scorer: dict[str, Any]
    selection: dict[str, Any]
    budget: int
    cap: int | None
    folds: int | None
    seed: int
    threads: int | None

    @property
    def withholds_target(self) -> bool:
        """Whether some of the target's trees must not be learned, from whatever corpus."""
        return self.target.zero_shot or self.target.is_sampled or bool(self.folds)

    @property
    def is_ranked(self) -> bool:
        """Whether a ranking chooses the supplements. Selection strategies get the whole pool."""
        return self.supplements == "auto" and not self.selection
