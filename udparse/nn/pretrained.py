"""Frozen features from a Hugging Face encoder: one vector a word."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple

import safetensors.torch
import torch
from torch import Tensor

from udparse.corpus.sentence import Sentence
from udparse.errors import UserError
from udparse.files import cache_folder, whole
from udparse.pipeline.vocabulary import clip

CACHE_VERSION = 1
DEPTH = 2 / 3  # syntax is clearest here, and the layers above need not be run
LAYERS_SUMMED = 3
WIDEST_WINDOW = 512
BATCH_PIECES = 1024
LOADING = Lock()  # a tokenizer is not safe between threads


class Window(NamedTuple):
    """A stretch of a sentence's subword pieces, and the word that each counts for, or -1."""

    pieces: list[int]
    words: list[int]


class PretrainedEncoder:
    def __init__(self, name: str) -> None:
        try:
            import transformers
        except ImportError:
            raise UserError(
                f"The encoder {name} needs the transformers package. Install it with: "
                "pip install 'transformers>=5'"
            ) from None
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self.name = name
        self.config = self._fetch(transformers.AutoConfig)
        if self.config.is_encoder_decoder:
            raise UserError(f"{name} has a decoder too. Name an encoder, such as xlm-roberta-base.")
        self.config.num_hidden_layers = max(1, round(DEPTH * self.config.num_hidden_layers))
        self.size: int = self.config.hidden_size
        self.remembered: dict[tuple[str, ...], Tensor] = {}

    def features(self, sentences: Sequence[Sentence], device: torch.device) -> Tensor:
        """(words, size)"""
        if all(sentence.spellings in self.remembered for sentence in sentences):
            found = torch.cat([self.remembered[sentence.spellings] for sentence in sentences])
        else:
            found = self._compute(sentences, device)
        return found.to(device, torch.float32)

    def remember(self, sentences: Sequence[Sentence], device: torch.device) -> None:
        """Hold the sentences' features in memory, from the cache if an earlier run made them."""
        spellings = [sentence.spellings for sentence in sentences]
        key = hashlib.sha256(json.dumps([self._version, spellings]).encode()).hexdigest()
        path = cache_folder(f"features-{CACHE_VERSION}") / f"{key}.safetensors"
        if not path.exists():
            with whole(path) as scratch:
                safetensors.torch.save_file({"words": self._compute(sentences, device)}, scratch)
        found = safetensors.torch.load_file(path)["words"].split(list(map(len, sentences)))
        self.remembered.update(zip(spellings, found, strict=True))

    @cached_property
    def _version(self) -> list[object]:
        """A download's path names its revision. A user's own folder may be written again."""
        from transformers.utils import CONFIG_NAME, cached_file

        files = sorted(Path(self.name).glob("*")) if Path(self.name).is_absolute() else []
        return [cached_file(self.name, CONFIG_NAME), *(file.stat().st_mtime_ns for file in files)]

    @cached_property
    def _parts(self) -> tuple[Any, Any]:
        from transformers import AutoModel, AutoTokenizer

        tokenizer = self._fetch(AutoTokenizer, add_prefix_space=True)
        return tokenizer, self._fetch(AutoModel, config=self.config, dtype=torch.float32).eval()

    def _fetch(self, kind: Any, **options: Any) -> Any:
        try:
            return kind.from_pretrained(self.name, **options)
        except (OSError, ValueError) as error:
            cause = str(error).partition("\n")[0]
            raise UserError(
                f"Cannot open the encoder {self.name}: {cause}\n"
                "It must be the name of a Hugging Face model, or a folder that holds one."
            ) from None

    @torch.no_grad()
    def _compute(self, sentences: Sequence[Sentence], device: torch.device) -> Tensor:
        with LOADING:
            tokenizer, model = self._parts
            model.to(device)
            windows = sorted(self._windows(sentences, tokenizer), key=lambda w: -len(w.pieces))
        sums = torch.zeros(sum(map(len, sentences)) + 1, self.size)  # the last row takes the -1s
        while windows:
            width = len(windows[0].pieces)
            batch, windows = windows[: BATCH_PIECES // width], windows[BATCH_PIECES // width :]
            pieces = torch.tensor([w.pieces + [-1] * (width - len(w.pieces)) for w in batch])
            words = torch.tensor([w.words + [-1] * (width - len(w.words)) for w in batch])
            layers = model(
                input_ids=pieces.clamp(min=0).to(device),
                attention_mask=(pieces >= 0).to(device),
                output_hidden_states=True,
            ).hidden_states
            states = torch.stack(layers[-LAYERS_SUMMED:]).sum(0).flatten(0, 1).cpu()
            sums.index_add_(0, words.flatten() % len(sums), states)
        return torch.nn.functional.layer_norm(sums[:-1], [self.size]).half()

    def _windows(self, sentences: Sequence[Sentence], tokenizer: Any) -> Iterator[Window]:
        """A long sentence is read in windows that overlap, each answering for its middle."""
        forms = list(dict.fromkeys(chain.from_iterable(s.spellings for s in sentences)))
        split = tokenizer(list(map(clip, forms)), add_special_tokens=False)["input_ids"]
        pieces_of = dict(zip(forms, split, strict=True))
        marks = tokenizer("")["input_ids"]
        opening, closing = marks[:1], marks[1:]
        positions = getattr(self.config, "max_position_embeddings", WIDEST_WINDOW) - 2
        width = min(tokenizer.model_max_length, positions, WIDEST_WINDOW) - len(marks)
        first = 0
        for sentence in sentences:
            pieces = [piece for form in sentence.spellings for piece in pieces_of[form]]
            words = [n for n, form in enumerate(sentence.spellings, first) for _ in pieces_of[form]]
            first += len(sentence)
            stride = width if len(pieces) <= width else width // 2
            for middle in range(0, len(pieces), stride):
                start = max(0, middle - (width - stride) // 2)
                owners = [-1] * (len(opening) + middle - start) + words[middle : middle + stride]
                yield Window(opening + pieces[start : start + width] + closing, owners)
