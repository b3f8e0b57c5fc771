"""udparse's sweeper. Every Hydra application imports this, so it imports nothing until it runs."""

from typing import Any

from hydra.plugins.sweeper import Sweeper
from hydra.types import HydraContext, TaskFunction
from omegaconf import DictConfig


class ConditionSweeper(Sweeper):
    def __init__(self, **_options: Any) -> None:
        """The options are in `conf/hydra/sweeper`, and are read from the config."""

    def setup(
        self, *, hydra_context: HydraContext, task_function: TaskFunction, config: DictConfig
    ) -> None:
        self.hydra_context, self.config = hydra_context, config

    def sweep(self, arguments: list[str]) -> None:
        from udparse.cli.sweep import sweep

        assert self.hydra_context and self.config
        sweep(self.hydra_context, self.config, arguments)
