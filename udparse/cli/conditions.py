"""From a sweep's overrides and its listed conditions to jobs."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import product
from typing import Any

from hydra.core.config_loader import ConfigLoader
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf

from udparse.cli.overrides import as_overrides
from udparse.errors import UserError
from udparse.runs.identity import condition
from udparse.runs.settings import settings_from
from udparse.sweep.job import Job, canonical, name_parts

NAMED_GROUPS = ("model", "recipe")
ALONE = {"supplements": "none", "zero_shot": "false"}
Grid = dict[str, list[str]]  # for each key, an override for each of its values


class Conditions:
    def __init__(self, loader: ConfigLoader) -> None:
        self.loader = loader
        self.parse = cache(OverridesParser.create(loader).parse_override)
        self.is_group = cache(lambda key: bool(loader.get_group_options(key)))
        self.usual, self.job = cache(self._usual), cache(self._job)
        self.templates: dict[object, tuple[DictConfig, dict[str, str]]] = {}

    def jobs(
        self, params: Mapping[str, Any], listed: Sequence[Mapping[str, Any]], given: Sequence[str]
    ) -> list[Job]:
        """What is `given` on the command line replaces `params`, and narrows what is `listed`."""
        wanted = self._grid(given)
        if len(wanted.get("experiment", ())) > 1:
            raise UserError("Each experiment is a sweep of its own. Give experiment= one value.")
        shared = self._grid(as_overrides(params)) | wanted
        jobs: list[Job] = []
        for entry in listed or [{}]:
            if not isinstance(entry, Mapping):
                raise UserError(
                    f"A condition is a mapping such as {{target: kk_ktb}}, not {entry}."
                )
            own = self._grid(as_overrides(entry))
            for key in own.keys() & wanted.keys():
                own[key] = [line for line in own[key] if line in wanted[key]]
            jobs += map(self.job, product(*(shared | own).values()))
        if not jobs:
            raise UserError("No condition of the sweep has all those values. Drop some of them.")
        return jobs

    def baseline(self, job: Job) -> Job:
        others = [line for line in job.overrides if self.parse(line).key_or_group not in ALONE]
        return self.job((*others, *(f"{key}={value}" for key, value in ALONE.items())))

    def _job(self, lines: tuple[str, ...]) -> Job:
        """Composing takes a tenth of a second, so jobs that set the same keys share one config."""
        overrides = list(map(self.parse, lines))
        plain = [override for override in overrides if self._is_plain(override)]
        shape = tuple(o.get_key_element() if self._is_plain(o) else o.input_line for o in overrides)
        if shape not in self.templates:
            self.templates[shape] = self._compose(lines)
        template, choices = self.templates[shape]
        for override in plain:
            OmegaConf.update(template, override.key_or_group, override.value(), merge=False)
        settings = canonical(settings_from(template))
        defaults = self.usual()[0]
        chosen = {group: choice for group, choice in choices.items() if choice != defaults[group]}
        usual = self.usual(*(f"{group}={choice}" for group, choice in chosen.items()))[1]
        return Job(name_parts(settings, chosen, usual), settings, list(lines))

    def _is_plain(self, override: Override) -> bool:
        """Whether all it does is replace one value."""
        merges = override.is_delete() or isinstance(override.value(), dict)
        return not (merges or self.is_group(override.key_or_group))

    def _compose(self, lines: Sequence[str]) -> tuple[DictConfig, dict[str, str]]:
        config = self.loader.load_configuration("train", list(lines), RunMode.RUN)
        choices = {group: config.hydra.runtime.choices[group] for group in NAMED_GROUPS}
        return config, choices

    def _usual(self, *groups: str) -> tuple[dict[str, str], dict[str, Any]]:
        config, choices = self._compose(groups)
        return choices, condition(settings_from(config).model_dump())

    def _grid(self, lines: Sequence[str]) -> Grid:
        return {o.key_or_group: list(_each(o)) for o in map(self.parse, lines)}


def _each(override: Override) -> Iterator[str]:
    key = override.get_key_element()
    if override.is_delete():
        yield str(override.input_line)
    elif not override.is_sweep_override():
        yield f"{key}={override.get_value_element_as_str()}"
    elif override.is_discrete_sweep():
        yield from (f"{key}={value}" for value in override.sweep_string_iterator())
    else:
        raise UserError(f"{override.input_line} has no end of values. List them, or use range().")
