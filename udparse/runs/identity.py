"""What makes a run the same run, for a single run and for a sweep's job alike."""

import hashlib
import inspect
import json
import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from udparse.corpus.columns import named_columns
from udparse.corpus.corpus import Corpus
from udparse.corpus.identity import file_digest
from udparse.corpus.labels import tidy_relation, tidy_tag
from udparse.errors import UserError
from udparse.mixing.library import Library, Model
from udparse.mixing.selection import create_strategies
from udparse.options import flatten
from udparse.pipeline.folder import BASE
from udparse.runs import folder
from udparse.runs.plan import Plan
from udparse.runs.settings import compose_settings

# The keys that do not change the model, those that name data, and those that only choose it.
INCIDENTAL = ("out", "threads", "device", "devices", "logger", "format", "dry_run", "sweep")
NAMES = ("target", "dev", "test", "init", "base", "supplements", "dictionary", "text")
CHOOSING = ("pool", "licences", "exclude", "scorer", "budget")
PATHS = (*NAMES, "pretrained", "pool", "corpus")
FORMAT_1_DEFAULTS = Path(__file__).with_name("format-1-defaults.json")
DIFFERENCES_SHOWN = 4


def record(plan: Plan) -> dict[str, Any]:
    """What `run.json` holds."""
    found: dict[str, Any] = {"identity": _identity(plan)}
    if plan.request.selection:
        found.update(strategies=_strategies(plan), selected=_selected(plan))
    return found


def require_same(plan: Plan) -> None:
    """A run that failed before it learned anything does not stand in its correction's way."""
    if folder.has_learned(plan.out) and (changed := differences(plan, plan.out)):
        shown = ", ".join(changed[:DIFFERENCES_SHOWN])
        if len(changed) > DIFFERENCES_SHOWN:
            shown += ", ..."
        raise UserError(
            f"{plan.out} holds a different run (it differs in {shown}). {folder.WAY_OUT}"
        )


def differences(plan: Plan, out: Path) -> list[str]:
    """In what the run in `out` is not the one that is planned."""
    stored = folder.read_json(out / folder.IDENTITY)
    if folder.is_format_1(out):
        return _format_1_differences(plan, out, stored["identity"])
    changed = _changed(stored["identity"], _identity(plan))
    if folder.is_finished(out):  # it stays so when a later udparse ships another base
        changed = [key for key in changed if key != "the base model"]
    if changed:
        return changed
    # Selecting is slow, and only a strategy that was edited can choose otherwise.
    edited = plan.request.selection and stored["strategies"] != _strategies(plan)
    return ["the supplements"] if edited and stored["selected"] != _selected(plan) else []


def condition(keys: Mapping[str, Any]) -> dict[str, Any]:
    """The dotted keys that decide a run, with one spelling for values that mean the same."""
    supplements = keys["supplements"]
    unused = () if supplements in ("auto", "all") else CHOOSING
    values = {key: value for key, value in keys.items() if key not in INCIDENTAL + unused}
    if supplements in ("none", None):
        values["supplements"] = []
    elif unused and not isinstance(supplements, list):
        values["supplements"] = [supplements]
    return _spelt(values)


def _spelt(values: Mapping[str, Any]) -> dict[str, Any]:
    flat = flatten(values).items()
    return {key.removesuffix(".name"): _spelling(key, value) for key, value in flat}


def _spelling(key: str, value: Any) -> Any:
    if isinstance(value, list):
        return [_spelling(key, each) for each in value]
    if isinstance(value, Mapping):
        return dict(sorted(_spelt(value).items()))
    if isinstance(value, str) and key in PATHS:
        return os.path.normpath(value)
    if isinstance(value, bool):
        return str(value).lower()
    # A plugin's option is text on the command line, and may be a number in a config.
    return None if value is None else str(value)


def _identity(plan: Plan) -> dict[str, Any]:
    """Data counts by its content, and not by its name."""
    keys = {k: v for k, v in plan.config.items() if k not in INCIDENTAL + NAMES + CHOOSING}
    chosen = plan.choice.supplements.items()
    supplements = [[plan.library.digest(corpus), each.weight, each.cap] for corpus, each in chosen]
    wanted_base = plan.start.wanted_base
    is_shipped = wanted_base and wanted_base.folder == BASE
    others = {
        "the supplements": supplements,
        "related": plan.training.related,
        "dictionary": list(map(file_digest, plan.dictionaries)),
        "text": list(map(file_digest, plan.texts)),
        "base": "shipped" if is_shipped else _weights(wanted_base),
        "the base model": _weights(plan.start.base),
    }
    return keys | _contents(plan, plan.choice.treebank.train, plan.library.digest) | others


def _contents(plan: Plan, train: Corpus | None, digest: Callable[[Corpus], str]) -> dict[str, Any]:
    splits = {"target": train, "dev": plan.choice.treebank.dev, "test": plan.choice.treebank.test}
    found = {f"the {name} data": split and digest(split) for name, split in splits.items()}
    return found | {"init": _weights(plan.start.init)}


def _weights(model: Model | None) -> str | None:
    return model.digest if model else None


def _strategies(plan: Plan) -> str:
    code = b""
    for step in create_strategies(plan.request.selection, plan.request.seed):
        with suppress(TypeError, OSError):  # a class that has no file
            code += Path(inspect.getfile(type(step.strategy))).read_bytes()
    return hashlib.sha256(code).hexdigest()


def _selected(plan: Plan) -> list[str]:
    return [corpus.digest for corpus in plan.data.mixture.supplements]


def _changed(old: Mapping[str, Any], new: Mapping[str, Any]) -> list[str]:
    old, new = flatten(old), flatten(new)
    return [key for key in old | new if old.get(key) != new.get(key)]


def _format_1_differences(plan: Plan, out: Path, identity: dict[str, Any]) -> list[str]:
    """Defaults have changed since: a key that was left alone then, and is now, does not differ."""
    then, now = _asked(folder.read_config(out)), _asked(plan.settings.model_dump())
    # The recipe was stored as these keys, and the model of `init=`, had left it.
    ignored = ["target", "dev", "test", "init", "recipe.network.stack"]
    ignored += ["recipe.network.delexicalized", "recipe.network.pretrained"]
    if plan.settings.base is False:
        ignored.append("base")
    if plan.training.init:
        ignored += [key for key in then if key.startswith("recipe.network.")] + ["recipe.columns"]
    keys = [key for key in _changed(then, now) if key not in ignored]
    by_recipe = [
        [key for key in keys if (then.get(key), now.get(key)) != (old.get(key), new.get(key))]
        for old, new in _defaults_then_and_now()
    ]
    changed = min(by_recipe, key=len)
    digest = partial(_format_1_digest, plan.library)
    whole = plan.library.find(plan.settings.target).train  # with any file that is scored on
    contents = _contents(plan, whole, digest)
    changed += [key for key in contents if identity.get(key) != contents[key]]
    if plan.settings.named_supplements and (out / folder.RESULTS).exists():
        used = folder.read_json(out / folder.RESULTS)["data"]["supplements"]
        digests = set(map(digest, plan.choice.supplements))
        if any(each["sha256"] not in digests for each in used):
            changed.append("the supplements")
    return changed


@cache
def _format_1_digest(library: Library, corpus: Corpus) -> str:
    """Any label that is spelt as one of UD's had UD's letter case, whatever the scheme."""
    tidied = (
        replace(s, upos=tuple(map(tidy_tag, s.upos)), deprels=tuple(map(tidy_relation, s.deprels)))
        for s in library.read(corpus)
    )
    return Corpus.of(corpus.name, tidied).digest


@cache
def _defaults_then_and_now() -> list[tuple[dict[str, Any], dict[str, Any]]]:
    """A pair for each recipe. The file has the default one whole, and how the others differed."""
    then = json.loads(FORMAT_1_DEFAULTS.read_bytes())
    return [
        (then["default"] | changes, _asked(compose_settings(f"recipe={name}").model_dump()))
        for name, changes in then.items()
    ]


def _asked(keys: dict[str, Any]) -> dict[str, Any]:
    columns = keys["recipe"]["columns"] if keys["columns"] is None else keys["columns"]
    return condition(keys) | {"columns": None, "recipe.columns": sorted(named_columns(columns))}
