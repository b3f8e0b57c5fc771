"""One job of a sweep, and its folder's name, which depends on its condition and nothing else."""

import glob
import hashlib
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from udparse.corpus.corpus import Corpus
from udparse.errors import UserError
from udparse.files import user_path
from udparse.mixing.library import Library
from udparse.mixing.ranking import Base
from udparse.runs import folder, identity
from udparse.runs.plan import Plan, make_plan
from udparse.runs.settings import Settings

# No capitals, which some file systems ignore, and none of the marks that join a name's parts.
PLAIN = re.compile(r"([a-z]|-?[0-9])[a-z0-9_.-]{0,39}")
HASH = re.compile(r"@[0-9a-f]{10}")
LONGEST_NAME = 200  # bytes, of the 255 that file systems allow


@dataclass
class Job:
    parts: list[str]  # of its name, before that is shortened
    settings: Settings
    overrides: list[str]  # from which a launcher composes the settings again
    name: str = ""
    # What `survey` finds out:
    target: str = ""
    supplements: list[str] = field(default_factory=list)
    corpora: list[Corpus] = field(default_factory=list)  # the supplements, as they were chosen
    best_score: float | None = None  # of the ranking that chose them
    base: Base = None
    words: int = 0
    # What screening decides:
    score: float | None = None
    launched: bool = True
    reason: str = "not screened"

    def __post_init__(self) -> None:
        self.name = _shortened(self.parts)

    @property
    def sweep(self) -> Path:
        return user_path(self.settings.out or "runs/sweep")

    @property
    def folder(self) -> Path:
        return self.sweep / self.name

    @property
    def finished(self) -> bool:
        return folder.is_finished(self.folder)

    def survey(self, library: Library) -> None:
        """Make the plan that the job's run will make, and raise what that run would."""
        with blaming(self):
            plan = make_plan(self.settings, library, self.folder)
            if not self.folder.exists():
                self.name = self._name_in_format_1(plan) or self.name
            folder.require_fit(plan.out)
            identity.require_same(plan)
            chosen = plan.choice.supplements
            if self.finished:
                self.supplements = folder.read_json(self.folder / folder.RESULTS)["supplements"]
            else:
                self.supplements = [corpus.name for corpus in plan.foresee_supplements()]
            self.target, self.best_score = plan.choice.treebank.name, plan.choice.score
            self.corpora, self.base = list(chosen), plan.start.base_treebanks
            self.words = 0 if self.settings.zero_shot else library.sample(plan.request.target).words
            for corpus, each in chosen.items():
                words = library.facts(corpus).words
                self.words += min(words, each.cap or words)

    def _name_in_format_1(self, plan: Plan) -> str | None:
        """A name leaves out the keys that have their defaults, and those have changed since."""
        start = glob.escape(",".join(self.parts[:2]))
        for other in self.sweep.glob(f"{start}*"):
            if folder.is_finished_in_format_1(other) and not identity.differences(plan, other):
                return other.name
        return None


@contextmanager
def blaming(job: Job) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        raise UserError(f"{error}\nThat is in the condition {job.name}. Nothing was run.") from None


def is_baseline(settings: Settings) -> bool:
    return not settings.takes_pool and not settings.named_supplements


def canonical(settings: Settings) -> Settings:
    """Keys that act on supplements do nothing without one, so they make no second baseline."""
    if not is_baseline(settings):
        return settings
    alone: dict[str, Any] = {"supplements": "none", "cap": None, "selection": {}, "fine_tune": True}
    return settings.model_copy(update=alone)


def name_parts(
    settings: Settings, choices: Mapping[str, str], usual: Mapping[str, Any]
) -> list[str]:
    """`["kk_ktb+tr_boun", "seed=0", "cap=9000", "recipe=quick"]`.

    `choices` are those of config groups, and `usual` is the condition that they alone lead to.
    """
    values = identity.condition(settings.model_dump())
    corpora = [values.pop("target")]
    if not settings.takes_pool:
        corpora += values.pop("supplements")
    keys = {key: value for key, value in values.items() if value != usual.get(key)}
    keys |= {"supplements": settings.supplements} if settings.takes_pool else {}
    parts = ["+".join(map(_word, corpora)), f"seed={settings.seed}"]
    pairs = sorted({**keys, **choices}.items())
    return parts + [f"{_word(key)}={_word(value)}" for key, value in pairs if key != "seed"]


def labels(jobs: Sequence[Job]) -> list[str]:
    """What tells the jobs apart: no key that they all share, and no hash that is not needed."""
    shared = set.intersection(*(set(job.parts[1:]) for job in jobs)) if jobs else set()
    exact = [",".join(part for part in job.parts if part not in shared) for job in jobs]
    plain = [HASH.sub("", label) for label in exact]
    return plain if len(set(plain)) == len(set(exact)) else exact


def _word(value: Any) -> str:
    """A plain value as it is; any other as a hint of it, and its hash."""
    text = "null" if value is None else str(value)
    if PLAIN.fullmatch(text):
        return text
    items = value if isinstance(value, list) else [value]
    hint = " ".join(Path(str(v.get("corpus") if isinstance(v, dict) else v)).stem for v in items)
    return "-".join(re.findall(r"\w+", hint))[:30] + _hash(text)


def _shortened(parts: Sequence[str]) -> str:
    """If they do not fit, keys give way to one hash: first the awkward ones, then the longest."""
    whole = ",".join(parts)
    if len(whole.encode()) <= LONGEST_NAME:
        return whole
    end = f",{_hash(whole)}"
    room, kept = LONGEST_NAME - len(end), list(parts)
    keys = sorted(parts[2:], key=lambda part: ("@" in part, len(part)))
    while keys and len(",".join(kept).encode()) > room:
        kept.remove(keys.pop())
    return ",".join(kept).encode()[:room].decode(errors="ignore") + end


def _hash(text: str) -> str:
    return "@" + hashlib.sha256(os.fsencode(text)).hexdigest()[:10]
