"""The base of every configuration, in recipes and in manifests."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

Rate = Annotated[float, Field(ge=0, le=1)]


class Config(BaseModel):
    """Immutable, and strict about names, so that a misspelt key is an error."""

    model_config = ConfigDict(frozen=True, extra="forbid")
