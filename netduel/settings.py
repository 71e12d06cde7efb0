"""The base of parameters and settings. It stands apart because pydantic is slow to import."""

from pydantic import BaseModel, ConfigDict


class Settings(BaseModel):
    """Base of a scenario's parameters and of an agent's settings."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, use_attribute_docstrings=True
    )
