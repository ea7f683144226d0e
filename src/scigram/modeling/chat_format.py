"""Tokenize chat turns with a model's chat template and image processor."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

from PIL.Image import Image

from scigram.core.errors import UserError
from scigram.modeling.packing import Tokens, get_common_prefix_length
from scigram.protocols.models import Images

WORD_JOINER = "\u2060"
PLACEHOLDER = "RESPONSE_PLACEHOLDER"


class ImageTokens(NamedTuple):
    ids: list[int]
    columns: int | None = None  # for models with grid positions, such as Qwen-VL


class ChatFormat:
    def __init__(self, processor: Any) -> None:
        """`processor` is a vision-language model's processor, or a chat model's tokenizer."""
        self.processor = processor
        self.tokenizer = getattr(processor, "tokenizer", processor)
        self.supports_images = self.tokenizer is not processor
        self.image_token = str(processor.image_token) if self.supports_images else ""
        self.image_token_id = self.tokenizer.convert_tokens_to_ids(self.image_token)
        images = getattr(processor, "image_processor", None)
        self._has_grid_positions = "image_grid_thw" in getattr(images, "model_input_names", ())
        self._merge_size = getattr(images, "merge_size", 1)  # along each side of a token
        added_tokens = self.tokenizer.added_tokens_decoder.values()
        control_tokens = {token.content for token in added_tokens if token.special} | {
            self.image_token
        }
        self._control_pattern = re.compile(
            "|".join(re.escape(token) for token in control_tokens if token)
        )

    def prepare_image(self, image: Image) -> tuple[ImageTokens, dict[str, Any]]:
        """Return the placeholder tokens of `image`, and the vision encoder's inputs."""
        inputs = self.processor(
            text=[self.image_token], images=[[image]], add_special_tokens=False, return_tensors="pt"
        )
        ids, columns = inputs.pop("input_ids")[0].tolist(), None
        if self._has_grid_positions:
            columns = int(inputs["image_grid_thw"][0, 2]) // self._merge_size
        names = self.processor.image_processor.model_input_names
        return ImageTokens(ids, columns), {k: v for k, v in inputs.items() if k in names}

    def tokenize_turns(
        self,
        prompt: str,
        image: Images = None,
        image_tokens: Sequence[ImageTokens] = (),
        response: str | None = None,
        closed: bool = False,
    ) -> Tokens:
        """Return the tokens of a user turn and of `response`, which is a prefix unless `closed`.

        `image_tokens` has the tokens of each image, in order.
        """
        prompt_text = self._format_prompt(prompt, len(image_tokens))
        ids = all_ids = self._encode_text(prompt_text, image_tokens)
        if response is not None:
            text = prompt_text + self._format_response(response, closed)
            all_ids = self._encode_text(text, image_tokens)
        positions = None
        if self._has_grid_positions:
            positions = self._compute_grid_positions(all_ids, image_tokens)
        return Tokens(all_ids, image, get_common_prefix_length(ids, all_ids), positions)

    def build_inputs(
        self, prompt: str, images: list[Image], response: str | None = None, closed: bool = False
    ) -> tuple[dict[str, Any], int]:
        """Return the processor's own inputs for the same turns, and the response's first index."""
        text = prompt_text = self._format_prompt(prompt, len(images))
        if response is not None:
            text += self._format_response(response, closed)
        ids, prompt_ids = self._encode_text(text), self._encode_text(prompt_text)
        response_length = len(ids) - get_common_prefix_length(prompt_ids, ids)
        image_inputs = {"images": [images]} if images else {}
        inputs = self.processor(
            text=[text], **image_inputs, add_special_tokens=False, return_tensors="pt"
        )
        return dict(inputs), inputs["input_ids"].shape[1] - response_length

    def _format_prompt(self, prompt: str, image_count: int) -> str:
        turn = self._build_turn("user", self._escape_control_tokens(prompt), image_count)
        return self._apply_template([turn], add_generation_prompt=True)

    def _format_response(self, response: str, closed: bool) -> str:
        """Return the text that follows the generation prompt, in training as in generation."""
        separator, end = self._response_affixes
        return separator + self._escape_control_tokens(response) + (end if closed else "")

    @cached_property
    def _response_affixes(self) -> tuple[str, str]:
        """What the template writes between the generation prompt and a response, and after it."""
        turns = [self._build_turn("user", "?", 0), self._build_turn("assistant", PLACEHOLDER, 0)]
        before, _, after = self._apply_template(turns).partition(PLACEHOLDER)
        prompt_text = self._format_prompt("?", 0)
        # LLaVA-OneVision opens a finished turn in another way than one that it is to generate.
        separator = before.removeprefix(prompt_text) if before.startswith(prompt_text) else ""
        return separator, after.rstrip()  # a newline after the end token is never generated

    def _apply_template(self, turns: list[Any], **options: bool) -> str:
        if "enable_thinking" in str(self.processor.chat_template):
            options["enable_thinking"] = False
        return self.processor.apply_chat_template(turns, tokenize=False, **options)

    def _escape_control_tokens(self, text: str) -> str:
        """Return `text` such that a literal "<image>" does not become the control token."""
        return self._control_pattern.sub(
            lambda match: match[0][0] + WORD_JOINER + match[0][1:], text
        )

    def _build_turn(self, role: str, text: str, image_count: int) -> dict[str, Any]:
        if not self.supports_images:
            return {"role": role, "content": text}
        parts = [*[{"type": "image"}] * image_count, {"type": "text", "text": text}]
        return {"role": role, "content": parts}

    def _encode_text(self, text: str, images: Sequence[ImageTokens] = ()) -> list[int]:
        ids, index = self.tokenizer.encode(text, add_special_tokens=False), 0
        for image in images:
            index = ids.index(self.image_token_id, index)
            ids[index : index + 1] = image.ids
            index += len(image.ids)
        return ids

    def _compute_grid_positions(
        self, ids: list[int], images: Sequence[ImageTokens]
    ) -> list[tuple[int, int, int]]:
        """Return each token's (time, row, column). A text token advances all three axes."""
        positions: list[tuple[int, int, int]] = []
        start, remaining_images = 0, iter(images)
        while len(positions) < len(ids):
            image = next(remaining_images) if ids[len(positions)] == self.image_token_id else None
            token_count, columns = (len(image.ids), image.columns or 1) if image else (1, 1)
            positions += [
                (start, start + n // columns, start + n % columns) for n in range(token_count)
            ]
            start = max(positions[-1]) + 1
        return positions


def require_within_context(model: Any, token_count: int, prompt: str) -> None:
    """Raise UserError if `token_count` leaves no position for a response."""
    context_length = model.config.get_text_config().max_position_embeddings
    if token_count >= context_length:
        raise UserError(
            f"A prompt of {token_count:,} tokens exceeds the {context_length:,} that "
            f"{model.name_or_path} can read. Shorten it or choose another model. "
            f"It ends: {prompt[-200:]!r}"
        )
