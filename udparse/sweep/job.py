"""One job of a sweep, and its folder's name, which depends on its condition and nothing else."""

import hashlib
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from udparse.files import user_path
from udparse.runs.folder import RESULTS
from udparse.runs.settings import Settings
from udparse.training.run import NOT_IDENTITY

PATHS = ("target", "dev", "test", "init", "pretrained", "pool", "supplements", "corpus")
# No capitals, which some file systems ignore, and none of the marks that join a name's parts.
PLAIN = re.compile(r"([a-z]|-?[0-9])[a-z0-9_.-]{0,39}")
HASH = re.compile(r"@[0-9a-f]{10}")
LONGEST_NAME = 200  # bytes, of the 255 that file systems allow


@dataclass
class Job:
    parts: list[str]  # of its name, before that is shortened
    settings: Settings
    overrides: list[str]  # from which a launcher composes the settings again
    # What planning finds out:
    target: str = ""
    supplements: list[str] = field(default_factory=list)
    words: int = 0
    score: float | None = None
    launched: bool = True
    reason: str = "not screened"

    @cached_property
    def name(self) -> str:
        return _shortened(self.parts)

    @property
    def sweep(self) -> Path:
        return user_path(self.settings.out or "runs/sweep")

    @property
    def folder(self) -> Path:
        return self.sweep / self.name

    @property
    def finished(self) -> bool:
        return (self.folder / RESULTS).exists()


def is_baseline(settings: Settings) -> bool:
    return settings.supplements in ("none", None, [])


def canonical(settings: Settings) -> Settings:
    """Keys that act on supplements do nothing without one, so they make no second baseline."""
    if not is_baseline(settings):
        return settings
    return replace(settings, supplements="none", cap=None, selection={}, fine_tune=True)


def condition(settings: Settings) -> dict[str, Any]:
    """The dotted keys that decide a run, with one spelling for values that mean the same."""
    unused = () if settings.supplements == "auto" else ("scorer", "pool", "budget")
    values = {k: v for k, v in asdict(settings).items() if k not in NOT_IDENTITY + unused}
    if is_baseline(settings):
        values["supplements"] = []
    elif settings.supplements != "auto" and not isinstance(settings.supplements, list):
        values["supplements"] = [settings.supplements]
    return dict(_flattened(values))


def name_parts(
    settings: Settings, choices: Mapping[str, str], usual: Mapping[str, Any]
) -> list[str]:
    """`["kk_ktb+tr_boun", "seed=0", "cap=9000", "recipe=quick"]`.

    `choices` are those of config groups, and `usual` is the condition that they alone lead to.
    """
    values = condition(settings)
    corpora = [values.pop("target")]
    if settings.supplements != "auto":
        corpora += values.pop("supplements")
    keys = {key: value for key, value in values.items() if value != usual.get(key)}
    keys |= {"supplements": "auto"} if settings.supplements == "auto" else {}
    parts = ["+".join(map(_word, corpora)), f"seed={settings.seed}"]
    pairs = sorted({**keys, **choices}.items())
    return parts + [f"{_word(key)}={_word(value)}" for key, value in pairs if key != "seed"]


def labels(jobs: Sequence[Job]) -> list[str]:
    """What tells the jobs apart: no key that they all share, and no hash that is not needed."""
    shared = set.intersection(*(set(job.parts[1:]) for job in jobs)) if jobs else set()
    exact = [",".join(part for part in job.parts if part not in shared) for job in jobs]
    plain = [HASH.sub("", label) for label in exact]
    return plain if len(set(plain)) == len(set(exact)) else exact


def _flattened(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in values.items():
        if isinstance(value, Mapping) and key != "supplements":
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}".removesuffix(".name"), _tidy(f"{prefix}{key}", value)


def _tidy(key: str, value: Any) -> Any:
    if isinstance(value, list):
        return [_tidy(key, each) for each in value]
    if isinstance(value, Mapping):
        return dict(sorted(_flattened(value)))
    if isinstance(value, str) and key in PATHS:
        return os.path.normpath(value)
    # A plugin's option is text on the command line, and may be a number in a config.
    return value if value is None else str(value).lower() if type(value) is bool else str(value)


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
