"""Which processor runs the network."""

import logging

import torch

from udparse.errors import UserError

log = logging.getLogger(__name__)


def choose_device(name: str) -> torch.device:
    """`auto` is a GPU if there is one that this build of torch can compute on."""
    if name != "auto":
        return _working(name)
    if torch.cuda.is_available():
        try:
            return _working("cuda")
        except UserError as error:
            log.warning("%s Using the CPU.", str(error).removesuffix(" Try device=cpu."))
    return torch.device("cpu")


def _working(name: str) -> torch.device:
    try:
        result = torch.ones(1, device=name) + 1  # allocating works even where no kernel does
        result.cpu()
    except (RuntimeError, AssertionError, ImportError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise UserError(
            f"This machine has no device '{name}' that works ({cause}). Try device=cpu."
        ) from None
    if result.is_cuda:
        torch.backends.cudnn.allow_tf32 = False  # or its LSTMs would keep ten bits of a number
    return result.device
