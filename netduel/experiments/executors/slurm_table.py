"""What a plan asks of Slurm for each run."""

from pydantic import Field

from netduel.settings import Settings


class SlurmTable(Settings):
    """A campaign's `[slurm]` table. The amounts are those for one run."""

    partition: str | None = Field(None, pattern=r"^[\w.,-]+$")
    """The partition to submit to."""
    account: str | None = Field(None, pattern=r"^[\w.-]+$")
    """The account that is charged."""
    qos: str | None = Field(None, pattern=r"^[\w.-]+$")
    """The quality of service to ask for."""
    time_min: int = Field(60, ge=1)
    """The time limit of one run, in minutes."""
    memory_gb: float = Field(4, gt=0)
    """The memory of one run, in gigabytes."""
    cpus: int = Field(1, ge=1)
    """The number of processors for one run."""
    gpus: int = Field(0, ge=0)
    """The number of GPUs for one run."""
