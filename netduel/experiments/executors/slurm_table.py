"""What a plan asks of Slurm for each run."""

from pydantic import Field

from netduel.settings import Settings


class SlurmTable(Settings):
    partition: str | None = Field(None, pattern=r"^[\w.,-]+$")
    account: str | None = Field(None, pattern=r"^[\w.-]+$")
    qos: str | None = Field(None, pattern=r"^[\w.-]+$")
    time_min: int = Field(60, ge=1)
    memory_gb: float = Field(4, gt=0)
    cpus: int = Field(1, ge=1)
    gpus: int = Field(0, ge=0)
