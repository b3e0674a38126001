"""What a recipe for run-ons sets."""

from pydantic import NonNegativeInt, PositiveInt

from model_core.config import Config
from model_core.networks.parser.run_ons.config import RunOnConfig
from training.loop import Schedule


class RunOnDataConfig(Config):
    """The parser's states are held in memory, at two bytes a dimension: 500 MB a million words."""

    # For each file.
    max_unlabeled: NonNegativeInt = 60_000
    # How often the treebank is typed without marks, besides once as it is.
    copies: PositiveInt = 3


class RunOnRecipe(Config):
    """A recipe file's tables."""

    seed: int = 1
    network: RunOnConfig = RunOnConfig()
    data: RunOnDataConfig = RunOnDataConfig()
    schedule: Schedule
