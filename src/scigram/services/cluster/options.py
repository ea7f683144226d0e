"""The `ray` block of a service's catalog entry."""

from pydantic import Field

from scigram.core.options import Options


class RayOptions(Options):
    address: str = "auto"  # the cluster that `ray start` joined this machine to, or HOST:PORT
    workers: int = Field(gt=0)  # each holds a copy of the model
    cpus: float = Field(1, gt=0)  # of one worker
    gpus: float = Field(0, ge=0)
    batch: int = Field(256, gt=0)  # the maximum number of requests in a shard
