"""The options of the nodes that make scene graphs."""

from pydantic import Field

from scigram.core.options import Options, Sampling


class RenderingOptions(Options):
    resolution: int = Field(ge=128)


class ProposalOptions(Options):
    enabled: bool = False
    sampling: Sampling = Sampling.model_validate({"max_tokens": 2048})


class ParsingOptions(Options):
    enabled: bool
    counterfactuals: int = Field(ge=0)
    proposals: ProposalOptions = ProposalOptions()


class ExactCaptionOptions(Options):
    fraction: float = Field(ge=0, le=1)
