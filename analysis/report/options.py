"""What a user chooses about a report, on the command line or in a campaign's [report] table."""

import shlex
from typing import Any

from pydantic import Field, field_validator

from netduel.settings import Settings
from netduel.store.identity import flatten


class ReportOptions(Settings):
    """The options of `netduel report`, which a campaign's `[report]` table can hold too."""

    metrics: list[str] = Field(default_factory=list)
    """The metrics of the tables and figures, in place of the scenario's usual ones."""
    curves: list[str] = Field(default_factory=list)
    """The series that are drawn over time, such as `defender.loss`."""
    labels: dict[str, str] = Field(default_factory=dict)
    """The names to show for agents, metrics, series and parameters."""
    order: list[str] = Field(default_factory=list)
    """The agents that come first."""
    smooth: float | None = Field(None, ge=0)
    """The window of the curves' moving mean, in the scenario's unit of time."""
    against: str | None = None
    """The agent that all others are compared with. Without it, every pair is compared."""

    @field_validator("metrics", "curves", "order", mode="before")
    @classmethod
    def _from_commas(cls, value: Any) -> Any:
        if isinstance(value, str):
            value = [name.strip() for name in value.split(",") if name.strip()]
        is_names = isinstance(value, list) and all(isinstance(name, str) for name in value)
        return [*dict.fromkeys(value)] if is_names else value

    @field_validator("labels", mode="before")
    @classmethod
    def _with_dotted_names(cls, value: Any) -> Any:
        return flatten(value) if isinstance(value, dict) else value

    def overridden_by(self, other: "ReportOptions") -> "ReportOptions":
        """These options, with those that `other` sets in their place."""
        changes = other.model_dump(exclude_defaults=True)
        return self.model_copy(update=changes | {"labels": self.labels | other.labels})

    def as_arguments(self) -> str:
        """These options as they are typed after `netduel report`."""
        chosen = self.model_dump(exclude_defaults=True, exclude={"labels"})
        words = [f"--{k}={','.join(v) if isinstance(v, list) else v}" for k, v in chosen.items()]
        return shlex.join([*words, *(f"--label={k}={v}" for k, v in self.labels.items())])
