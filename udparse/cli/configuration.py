"""From `udparse train`'s command line to one run's settings, or to a sweep. Hydra stops here."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NoReturn

from hydra import version
from hydra._internal.hydra import Hydra
from hydra._internal.utils import create_config_search_path
from hydra.core.config_search_path import SearchPathQuery
from hydra.core.global_hydra import GlobalHydra
from hydra.core.plugins import Plugins
from hydra.errors import HydraException
from hydra.types import RunMode
from hydra.utils import get_class
from omegaconf.errors import OmegaConfBaseException

from udparse.cli.overrides import for_hydra
from udparse.errors import UserError
from udparse.files import user_path
from udparse.runs.settings import CONFIGS, Settings, settings_from

SWEEPER = "hydra_plugins.udparse_sweeper.ConditionSweeper"
SWEEP_KEYS = ("hydra/sweeper=", "hydra/launcher=", "hydra.mode=MULTIRUN")  # they mean -m


def configure(arguments: Sequence[str]) -> Settings | None:
    """A single run's settings. A sweep, `--cfg` and `--info` are carried out, and give none."""
    flags = _flags().parse_intermixed_args(arguments)
    typed, name = flags.overrides, flags.config_name
    sweeping = flags.multirun or any(argument.startswith(SWEEP_KEYS) for argument in typed)
    study = any(argument.lstrip("+").startswith("experiment=") for argument in typed)
    with _hydra(flags) as hydra:
        if study and not sweeping:  # its file says whether it is a sweep
            sweeping = hydra.get_mode(name, for_hydra(typed, sweeping=True)) == RunMode.MULTIRUN
        overrides = for_hydra(typed, sweeping)
        if flags.cfg:
            hydra.show_cfg(name, overrides, flags.cfg, flags.package, flags.resolve)
        elif flags.info:
            hydra.show_info(flags.info, name, overrides)
        elif sweeping:
            # An editable install hides the sweeper from Hydra's search.
            Plugins.instance().register(get_class(SWEEPER))
            hydra.multirun(name, _refuse, [*overrides, "hydra.mode=MULTIRUN"], False)
        else:
            return settings_from(hydra.compose_config(name, overrides, RunMode.RUN))
    return None


def _flags() -> ArgumentParser:
    """Hydra's own."""
    flags = ArgumentParser("udparse train", usage="udparse train key=value ...", add_help=False)
    flags.add_argument("overrides", nargs="*")
    flags.add_argument("--multirun", "-m", action="store_true")
    flags.add_argument("--cfg", "-c", choices=["job", "hydra", "all"])
    flags.add_argument("--resolve", action="store_true")
    flags.add_argument("--package", "-p")
    flags.add_argument("--config-dir", "-cd")
    flags.add_argument("--config-name", "-cn", default="train")
    kinds = ["all", "config", "defaults", "defaults-tree", "plugins", "searchpath"]
    flags.add_argument("--info", "-i", nargs="?", const="all", choices=kinds)
    return flags


@contextmanager
def _hydra(flags: Namespace) -> Iterator[Hydra]:
    version.setbase("1.3")
    search_path = create_config_search_path(f"pkg://{CONFIGS}")
    if flags.config_dir:
        if not (own := user_path(flags.config_dir).resolve()).is_dir():
            raise UserError(f"--config-dir {flags.config_dir} is not a folder.")
        search_path.prepend("command-line", f"file://{own}", SearchPathQuery(provider="schema"))
    try:
        yield Hydra.create_main_hydra2("train", search_path)
    except (HydraException, OmegaConfBaseException) as error:
        raise UserError(_explained(error)) from None
    finally:
        GlobalHydra.instance().clear()


def _refuse(_config: object) -> NoReturn:
    """The task that another sweeper than udparse's would call."""
    raise UserError("That sweeper cannot keep runs apart. Use grid or screen.")


def _explained(error: Exception) -> str:
    """Hydra's message, without its search path and its internals."""
    text = str(error).partition("Config search path")[0].partition("    reference_type")[0]
    text = text.partition("    object_type")[0].partition("To append to your config")[0]
    lines = filter(None, (line.strip() for line in text.replace("full_key", "key").split("\n")))
    return "\n".join([*lines, "See `udparse train --help` for the keys."])
