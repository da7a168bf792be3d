"""The frozen, pretrained encoders of words and of pictures. Nothing is fetched without consent."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ..errors import PartError
from ..geometry.transforms import Array

WORDS, PICTURES = "google-t5/t5-small", "facebook/dinov2-small"
# The shipped networks were trained on the features of these commits.
REVISIONS = {WORDS: "df1b051c49625cf57a3d0d8d3863ed4d13564fe4", PICTURES: "ed25f3a31f01632728cabb09d1542f84ab7b0056"}
FILES = {
    WORDS: ["model.safetensors", "config.json", "tokenizer.json", "tokenizer_config.json"],
    PICTURES: ["model.safetensors", "config.json"],
}
LONGEST_WAIT = 86_400  # seconds: a timeout of years, which is set to mean none, overflows the HTTP client's
PATCH_LAYER = 6
MEAN, SPREAD = np.array([0.485, 0.456, 0.406], np.float32), np.array([0.229, 0.224, 0.225], np.float32)


def _missing(name: str, place: Path) -> str:
    return ", ".join(file for file in FILES[name] if not (place / file).is_file())


@dataclass(frozen=True)
class Source:
    folder: str = ""  # holds each encoder in a folder of its name; by default, Hugging Face's cache does
    allow_download: bool = False

    def find(self, name: str) -> Path:
        """The folder with all the files of an encoder."""
        from huggingface_hub import constants, snapshot_download

        if self.folder:
            place = Path(self.folder).expanduser() / Path(name).name
            if missing := _missing(name, place):
                raise PartError(f"{place} does not hold the encoder {name}: it lacks {missing}.")
            return place
        place = Path(constants.HF_HUB_CACHE, f"models--{name.replace('/', '--')}", "snapshots", REVISIONS[name])
        if not (missing := _missing(name, place)):
            return place
        if not self.allow_download:
            raise PartError(
                f"The encoder {name} must be downloaded once from huggingface.co ({missing}). Consent with "
                "--allow-download or, in Blender, with Preferences > System > Allow Online Access; or name a folder "
                "that holds it."
            )
        constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, LONGEST_WAIT)
        try:
            place = Path(snapshot_download(name, revision=REVISIONS[name], allow_patterns=FILES[name]))
        except Exception as error:  # the hub and its HTTP client each fail in their own ways
            raise PartError(f"The encoder {name} cannot be downloaded from huggingface.co: {error}") from error
        if missing := _missing(name, place):  # without a connection, the hub returns what its cache has
            raise PartError(f"The encoder {name} cannot be downloaded from huggingface.co: it still lacks {missing}.")
        return place


def _transformers() -> Any:
    try:
        import transformers
    except ImportError as error:
        raise PartError("Describe Object needs the encoders' library: pip install '.[describe]'.") from error
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    return transformers


def _loaded(load: Callable[..., Any], place: Path, **options: bool) -> Any:
    try:
        return load(place, local_files_only=True, **options)
    except Exception as error:  # JSON, the tokenizer and safetensors each fail in their own ways
        raise PartError(f"The encoder in {place} is damaged ({error}). Delete it and fetch it again.") from error


def _frozen(loader: Any, place: Path, device: torch.device) -> Any:
    return _loaded(loader.from_pretrained, place, use_safetensors=True).to(device).eval().requires_grad_(False)


class WordEncoder:
    def __init__(self, source: Source, device: torch.device) -> None:
        library, place = _transformers(), source.find(WORDS)
        self.tokenizer = _loaded(library.AutoTokenizer.from_pretrained, place, trust_remote_code=False)
        self.model = _frozen(library.T5EncoderModel, place, device)

    def tokens(self, prompts: list[str]) -> Any:
        return self.tokenizer([prompt.lower() for prompt in prompts], padding=True, return_tensors="pt")

    def __call__(self, tokens: Any) -> tuple[Tensor, Tensor]:
        """Features, (prompts, tokens, width), and which of the tokens are no padding."""
        ids, present = (tokens[key].to(self.model.device) for key in ("input_ids", "attention_mask"))
        return self.model(input_ids=ids, attention_mask=present).last_hidden_state, present.bool()


class PictureEncoder:
    def __init__(self, source: Source, device: torch.device) -> None:
        self.model = _frozen(_transformers().Dinov2Model, source.find(PICTURES), device)

    def _run(self, pixels: Array, layers: int) -> tuple[Tensor, Tensor]:
        scaled = torch.as_tensor((pixels / np.float32(255) - MEAN) / SPREAD).permute(0, 3, 1, 2)
        tokens = self.model.embeddings(scaled.to(self.model.device, self.model.dtype))
        for number, layer in enumerate(self.model.encoder.layer[:layers], 1):
            tokens = layer(tokens)
            if number == PATCH_LAYER:
                patches = tokens[:, 1:].unflatten(1, (pixels.shape[1] // 14, -1))
        return patches, torch.nn.functional.normalize(self.model.layernorm(tokens[:, 0]), dim=1)

    def patches(self, pixels: Array) -> Tensor:
        """From (pictures, rows, columns, RGB). A middle layer still knows edges, which counting needs."""
        return self._run(pixels, PATCH_LAYER)[0]

    def __call__(self, pixels: Array) -> tuple[Tensor, Tensor]:
        """The patches, and a unit vector for what each picture is of."""
        return self._run(pixels, len(self.model.encoder.layer))


word_encoder, picture_encoder = cache(WordEncoder), cache(PictureEncoder)
