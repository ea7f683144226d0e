"""Typed options that several pipelines share."""

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from scigram.core.errors import UserError, format_validation_error, suggest_name

BASE, TUNED = "base", "tuned"  # the student before the first training stage, and after the last


class Options(BaseModel):
    """Base of every parameter block: a mistyped key is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True)


class Sampling(Options):
    """How a chat model samples its tokens. Temperature 0 is greedy."""

    max_tokens: int = Field(gt=0)
    temperature: float = Field(0.0, ge=0)
    top_p: float = Field(1.0, gt=0, le=1)


PredictionFormat = Literal["letter", "index", "index_from_1", "text"]


class PredictionOptions(Options):
    """How to read prediction files that are ambiguous."""

    column: str | None = None
    format: PredictionFormat | None = None
    order: Literal["source", "shuffled"] | None = None  # of the options that the model was shown


class Lora(Options):
    rank: int = Field(gt=0)
    alpha: float = Field(gt=0)
    learning_rate: float = Field(gt=0)


class EncoderLora(Lora):
    layers: int = Field(gt=0)  # counted from the image encoder's last


class AdaptiveSampling(Options):
    validation_images: int = Field(gt=0)  # at most a tenth of the stage's
    interval: int = Field(gt=0)  # steps between validations
    max_stale_validations: int = Field(3, gt=0)  # in a row with no new best score, before stopping


class StageSettings(Options):
    """One stage of training."""

    epochs: int = Field(gt=0)
    batch_size: int = Field(gt=0)  # instructions per step, over all processes
    projector_learning_rate: float = Field(ge=0)  # 0 freezes the projector
    lora: Lora | None = None  # without one the language model is frozen
    warmup: float = Field(0.03, ge=0, le=1)  # fraction of the steps
    gradient_checkpointing: bool = False
    seed: int = 0
    # These are dumped only when they are set, so that models trained without them keep their keys.
    subsets: list[str] | None = Field(None, exclude_if=lambda value: value is None)
    max_tokens: int | None = Field(None, gt=0, exclude_if=lambda value: value is None)
    max_steps: int | None = Field(None, gt=0, exclude_if=lambda value: value is None)
    encoder_lora: EncoderLora | None = Field(None, exclude_if=lambda value: value is None)
    adaptive_sampling: AdaptiveSampling | None = Field(None, exclude_if=lambda value: value is None)
    tiling: bool = Field(True, exclude_if=lambda value: value)
    grouped_batches: bool = Field(False, exclude_if=lambda value: not value)


class TrainingOptions(Options):
    """`stages` in order, and a block of settings under the name of each."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, StageSettings] = Field(init=False)

    stages: list[Annotated[str, Field(pattern=r"^[\w-]+$")]] = Field(min_length=1)
    align: StageSettings | None = None
    vit: StageSettings | None = None
    m3: StageSettings | None = None

    def get_settings(self, stage: str) -> StageSettings:
        blocks = {name: block for name, block in self if isinstance(block, StageSettings)}
        if stage not in blocks:
            raise UserError(
                f"The training stage `{stage}` has no settings. {suggest_name(stage, blocks)}"
            )
        return blocks[stage]

    @model_validator(mode="before")
    @classmethod
    def _explain_unknown_blocks(cls, values: Any) -> Any:
        """Report a mistyped key as such, rather than as a stage with missing settings."""
        for name in values.keys() - cls.model_fields.keys() if isinstance(values, dict) else ():
            try:
                StageSettings.model_validate(values[name])
            except ValidationError as error:
                if name in values.get("stages", ()):
                    raise UserError(format_validation_error(error, StageSettings, name)) from error
                known = (values.keys() | cls.model_fields.keys()) - {name}
                raise UserError(f"Training has no `{name}`. {suggest_name(name, known)}") from error
        return values

    @model_validator(mode="after")
    def _check_stages(self) -> Self:
        for stage in self.stages:
            if stage in (BASE, TUNED):
                raise UserError(
                    f"A training stage cannot be named `{stage}`: in the scores, `{BASE}` is the "
                    f"untuned student and `{TUNED}` is the last stage's. Rename the stage."
                )
            if self.stages.count(stage) > 1:
                raise UserError(
                    f"`stages` lists `{stage}` twice, so two models would have that name. "
                    "Give the second another name, with the same settings and `subsets`."
                )
            settings = self.get_settings(stage)
            if not (settings.projector_learning_rate or settings.lora or settings.encoder_lora):
                raise UserError(
                    f"The stage `{stage}` would train nothing. Give it a `lora` or a "
                    "`projector_learning_rate` above 0, or remove it from `stages`."
                )
        return self
