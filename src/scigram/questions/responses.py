"""Validation of a teacher's JSON response against a schema."""

from pydantic import BaseModel, ConfigDict, ValidationError

from scigram.protocols.models import ChatResponse


class ResponseSchema(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)


def parse_response[Schema: ResponseSchema](
    response: ChatResponse, schema: type[Schema]
) -> Schema | str:
    """Return `response` parsed as `schema`, or the rejection reason."""
    text = response.text[
        response.text.find("{") : response.text.rfind("}") + 1
    ]  # without a code fence
    try:
        return schema.model_validate_json(text)
    except ValidationError:
        return "malformed" if response.finished else "cut_off"
