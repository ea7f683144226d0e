"""The image encoder, split at the projector's input.

The first half's output can be cached, unless the stage has an `encoder_lora`.
"""

import copy
import hashlib
import json
from contextlib import ExitStack, suppress
from typing import Any, NamedTuple

import torch
from PIL.Image import Image
from transformers.vision_utils import get_vision_window_index

from scigram.modeling.architectures import get_projectors
from scigram.modeling.chat_format import ChatFormat, ImageTokens
from scigram.modeling.forward_pass import compute_image_features
from scigram.modeling.loading import set_image_options

SHAPE_INPUTS = ("image_sizes", "image_grid_thw")
FEATURE_SETTINGS = ("vision_feature_layer", "vision_feature_select_strategy")


class EncodedImage(NamedTuple):
    tokens: ImageTokens
    states: list[torch.Tensor]  # the input of each projector
    shapes: dict[str, torch.Tensor]  # the layout of the image's patches


class _ProjectorReached(Exception):
    pass


class SplitEncoder:
    def __init__(
        self, model: Any, processor: Any, tiling: bool = True, is_trained: bool = False
    ) -> None:
        self.model, self.tiling, self.is_trained = model, tiling, is_trained
        self.projectors = get_projectors(model)
        self._is_anyres = hasattr(model.config, "image_grid_pinpoints")
        if not tiling:  # on a copy, as the model is saved with its original processor
            processor = set_image_options(
                copy.copy(processor), self._get_single_tile_options(processor)
            )
        self.chat = ChatFormat(processor)

    def prepare_image(self, image: Image) -> tuple[ImageTokens, dict[str, Any]]:
        tokens, inputs = self.chat.prepare_image(image)
        if self._is_anyres and not self.tiling:  # the overview tile and its newline token
            vision = self.model.config.vision_config
            tokens = ImageTokens(tokens.ids[: (vision.image_size // vision.patch_size) ** 2 + 1])
            inputs["pixel_values"] = inputs["pixel_values"][:, :1]
        return tokens, inputs

    def encode_image(self, image: Image) -> EncodedImage:
        """Return the projector's inputs, by running the model's encoder until it reaches them."""
        tokens, inputs = self.prepare_image(image)
        dtype, states = self.model.dtype, {}

        def capture_input(projector: torch.nn.Module, arguments: tuple[torch.Tensor]) -> None:
            device = arguments[0].device if self.is_trained else "cpu"
            states[projector] = arguments[0].to(device, dtype).contiguous()
            if len(states) == len(self.projectors):
                raise _ProjectorReached

        autocast = torch.autocast(self.model.device.type, dtype, dtype != torch.float32, False)
        with ExitStack() as hooks, autocast, suppress(_ProjectorReached):
            if not self.is_trained:
                hooks.enter_context(torch.no_grad())
            for projector in self.projectors:
                hooks.enter_context(projector.register_forward_pre_hook(capture_input))
            compute_image_features(self.model, inputs)
        shapes = {name: inputs[name] for name in SHAPE_INPUTS if name in inputs}
        return EncodedImage(tokens, [states[projector] for projector in self.projectors], shapes)

    def project_features(self, image: EncodedImage) -> torch.Tensor:
        """Return the output of `compute_image_features`, with a gradient for the projector."""
        levels = [
            projector(state.to(self.model.device))
            for projector, state in zip(self.projectors, image.states, strict=True)
        ]
        features = torch.cat(levels, dim=-1)
        if self._is_anyres:
            return self._join_tiles(features, image.shapes["image_sizes"])
        if self.model.config.model_type == "qwen2_5_vl":
            return self._restore_row_order(features, image.shapes["image_grid_thw"])
        return features.flatten(0, -2)

    def compute_fingerprint(self) -> str:
        """Return a digest of the settings and frozen weights that `encode_image` depends on."""
        processor, config = self.chat.processor, self.model.config
        settings = [
            processor.image_processor.to_dict(),
            processor.tokenizer.get_added_vocab(),
            [getattr(config, name, None) for name in FEATURE_SETTINGS],
            [config.model_type, self.tiling],
        ]
        digest = hashlib.sha256(json.dumps(settings, sort_keys=True, default=str).encode())
        projector_weights = set(self.projectors.parameters())
        for weight in self.model.get_encoder(modality="image").parameters():
            if weight not in projector_weights:
                digest.update(weight.detach().cpu().flatten().view(torch.uint8).numpy())
        return digest.hexdigest()

    def _get_single_tile_options(self, processor: Any) -> dict[str, Any]:
        if self._is_anyres:
            return {"image_grid_pinpoints": [[self.model.config.vision_config.image_size] * 2]}
        supports_splitting = hasattr(processor.image_processor, "do_image_splitting")
        return {"do_image_splitting": False} if supports_splitting else {}

    def _join_tiles(self, tiles: torch.Tensor, sizes: torch.Tensor) -> torch.Tensor:
        base_model, config = self.model.model, self.model.config
        is_onevision = config.model_type == "llava_onevision"
        name = "vision_aspect_ratio" if is_onevision else "vision_feature_select_strategy"
        arguments = {name: getattr(config, name), "image_newline": base_model.image_newline}
        return base_model.pack_image_features([tiles], sizes, **arguments)[0][0]

    def _restore_row_order(self, features: torch.Tensor, grid: torch.Tensor) -> torch.Tensor:
        """Return `features` in row order. Qwen2.5-VL encodes them in window order."""
        tower = self.model.model.visual
        names = ("spatial_merge_size", "window_size", "patch_size")
        order, _ = get_vision_window_index(grid, **{name: getattr(tower, name) for name in names})
        return features[order.argsort()]
