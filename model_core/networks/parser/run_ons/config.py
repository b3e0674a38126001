"""The shape of the network for run-ons."""

from pydantic import PositiveInt

from model_core.config import Config, Rate


class RunOnConfig(Config):
    """Training sets `state_size`, from the parser that the network is to read."""

    width: PositiveInt = 128
    hidden: PositiveInt = 80
    gap_hidden: PositiveInt = 96
    dropout: Rate = 0.1
    state_size: PositiveInt = 1
