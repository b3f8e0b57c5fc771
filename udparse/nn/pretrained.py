"""Frozen features from a Hugging Face encoder: one vector a word."""

import hashlib
import json
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import chain
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple

import numpy as np
import safetensors.numpy
import torch
from torch import Tensor

from udparse.corpus.sentence import Sentence
from udparse.errors import UserError
from udparse.files import cache_folder, whole
from udparse.nn.pins import HASHED, find_encoder, folder_pin
from udparse.pipeline.vocabulary import clip

CACHE_VERSION = 2
DEPTH = 2 / 3  # syntax is clearest here, and the layers above need not be run
LAYERS_SUMMED = 3
WIDEST_WINDOW = 512
BATCH_PIECES = 1024
FEWEST_PIECES = 10  # besides the special ones, in a real tokenizer
LOADING = Lock()  # a tokenizer is not safe between threads


class Window(NamedTuple):
    """A stretch of a sentence's subword pieces, and the word that each counts for, or -1."""

    pieces: list[int]
    words: list[int]


class Layout(NamedTuple):
    """How a tokenizer's own running text looks."""

    space: str  # before each word
    opening: list[int]
    closing: list[int]
    width: int  # the most pieces between those two


class PretrainedEncoder:
    def __init__(self, name: str, pin: str | None = None) -> None:
        """Without a pin, verify the encoder and pin it. A model of format 1 has an empty pin."""
        try:
            import transformers
        except ImportError:
            raise UserError(
                f"The encoder {name} needs the transformers package. Install it with: "
                "pip install 'transformers>=5' sentencepiece protobuf"
            ) from None
        if pin and pin.startswith(HASHED):
            name = str(find_encoder(name, pin, Path.cwd()))
        self.name, self.pin = name, pin or ""
        self.config = self._fetch(transformers.AutoConfig.from_pretrained)
        if self.config.is_encoder_decoder:
            raise UserError(f"{name} has a decoder too. Name an encoder, such as xlm-roberta-base.")
        self.config.num_hidden_layers = max(1, round(DEPTH * self.config.num_hidden_layers))
        self.size: int = self.config.hidden_size
        self.remembered: dict[tuple[str, ...], np.ndarray] = {}
        if pin is None:
            self.pin = self._current_pin()
            self._verify()

    def __getstate__(self) -> dict[str, Any]:
        """Another process loads the weights for itself, if it needs them."""
        return {name: value for name, value in vars(self).items() if name != "_parts"}

    def features(self, sentences: Sequence[Sentence], device: torch.device) -> Tensor:
        """(words, size)"""
        if all(sentence.spellings in self.remembered for sentence in sentences):
            found = np.concatenate([self.remembered[sentence.spellings] for sentence in sentences])
        else:
            found = self._compute(sentences, device)
        return torch.from_numpy(found).to(device, torch.float32)

    def remember(self, sentences: Sequence[Sentence], device: torch.device) -> None:
        """Hold the sentences' features in memory, from the cache if an earlier run made them."""
        spellings = [sentence.spellings for sentence in sentences]
        source = self.pin or ["unpinned", self._current_pin()]
        key = hashlib.sha256(json.dumps([source, spellings]).encode()).hexdigest()
        path = cache_folder(f"features-{CACHE_VERSION}") / f"{key}.safetensors"
        if not path.exists():
            with whole(path) as scratch:
                safetensors.numpy.save_file({"words": self._compute(sentences, device)}, scratch)
        ends = np.cumsum(list(map(len, sentences)))
        found = np.split(safetensors.numpy.load_file(path)["words"], ends[:-1])
        self.remembered.update(zip(spellings, found, strict=True))

    def _current_pin(self) -> str:
        from transformers.utils import CONFIG_NAME, cached_file

        if Path(self.name).is_dir():
            return folder_pin(Path(self.name))
        # A download lies in a folder that is named for its revision.
        return Path(self._fetch(cached_file, filename=CONFIG_NAME)).parent.name

    def _verify(self) -> None:
        """The library makes up what a folder lacks, and says so only in a warning."""
        tokenizer, model = self._parts
        if len(tokenizer) - len(tokenizer.all_special_ids) < FEWEST_PIECES:
            raise self._unusable("it has no tokenizer files. Save its tokenizer there too.")
        if len(tokenizer) > getattr(self.config, "vocab_size", len(tokenizer)):
            raise self._unusable("its tokenizer has more pieces than its weights: it is another's.")
        for name, weights in model.named_parameters():
            # Biases and the table of token types may be blank in a sound encoder.
            if weights.ndim == 2 and min(weights.shape) > 2 and not weights.any():
                raise self._unusable(f"its weights are damaged: {name} is blank.")
        probe = self._compute([Sentence.of(["a", "word", "."])], torch.device("cpu"))
        if not np.isfinite(probe).all() or (probe == probe[0]).all():
            raise self._unusable("its weights are damaged: they do not tell words apart.")

    @cached_property
    def _parts(self) -> tuple[Any, Any]:
        from transformers import AutoModel, AutoTokenizer

        tokenizer = self._fetch(AutoTokenizer.from_pretrained, add_prefix_space=True)
        options = {"config": self.config, "dtype": torch.float32, "output_loading_info": True}
        model, report = self._fetch(AutoModel.from_pretrained, **options)
        if missing := sorted(key for key in report["missing_keys"] if "pooler" not in key):
            cause = f"its files lack {len(missing)} of its weights, such as {missing[0]}."
            raise self._unusable(cause)
        return tokenizer, model.eval()

    @cached_property
    def _layout(self) -> Layout:
        tokenizer, _ = self._parts
        positions = getattr(self.config, "max_position_embeddings", WIDEST_WINDOW) - 2
        marks = tokenizer("")["input_ids"]
        if not self.pin:  # the model learned from the features as they were then
            width = min(tokenizer.model_max_length, positions, WIDEST_WINDOW) - len(marks)
            return Layout("", marks[:1], marks[1:], width)
        limits = tokenizer.model_max_length, positions, WIDEST_WINDOW
        width = min(limit for limit in limits if limit > 0) - len(marks)  # XLNet's limit is -1
        opening = tokenizer("a", return_special_tokens_mask=True)["special_tokens_mask"].index(0)
        # Some tokenizers ignore `add_prefix_space`, and would run the words together.
        word, two_words = tokenizer(["a", "a a"], add_special_tokens=False)["input_ids"]
        return Layout("" if two_words == 2 * word else " ", marks[:opening], marks[opening:], width)

    def _fetch(self, load: Callable[..., Any], **options: Any) -> Any:
        import transformers

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        if self.pin and not self.pin.startswith(HASHED):
            options["revision"] = self.pin
        try:
            return load(self.name, trust_remote_code=False, **options)
        except Exception as error:  # its Rust parts raise nothing narrower
            if "trust_remote_code" in str(error):
                raise self._unusable(
                    "it needs code of its own, which udparse never runs."
                ) from None
            cause = str(error).strip().partition("\n")[0]
            raise UserError(
                f"Cannot open the encoder {self.name}: {cause}\n"
                "It must be the name of a Hugging Face model, or a folder that holds one."
            ) from None

    def _unusable(self, cause: str) -> UserError:
        return UserError(f"Cannot use the encoder {self.name}: {cause}")

    @torch.no_grad()
    def _compute(self, sentences: Sequence[Sentence], device: torch.device) -> np.ndarray:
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
                attention_mask=(pieces >= 0).long().to(device),
                output_hidden_states=True,
            ).hidden_states
            states = torch.stack(layers[-LAYERS_SUMMED:]).sum(0).flatten(0, 1).cpu()
            sums.index_add_(0, words.flatten() % len(sums), states)
        return torch.nn.functional.layer_norm(sums[:-1], [self.size]).half().numpy()

    def _windows(self, sentences: Sequence[Sentence], tokenizer: Any) -> Iterator[Window]:
        """A long sentence is read in windows that overlap, each answering for its middle."""
        space, opening, closing, width = self._layout
        forms = list(dict.fromkeys(chain.from_iterable(s.spellings for s in sentences)))
        split = tokenizer([space + clip(form) for form in forms], add_special_tokens=False)
        pieces_of = dict(zip(forms, split["input_ids"], strict=True))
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
