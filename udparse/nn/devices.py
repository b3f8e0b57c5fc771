"""Which processor runs the network, and on how many threads."""

import logging
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from udparse.errors import UserError

if TYPE_CHECKING:
    import torch

log = logging.getLogger(__name__)

GPU_DRIVERS = "/dev/nvidiactl", "/dev/kfd"  # NVIDIA's and AMD's, on Linux


def is_cpu(name: str) -> bool:
    """Whether the name means the CPU. torch is slow to import, so it is asked only beside a GPU."""
    if name != "auto":
        return name == "cpu"
    if not shutil.which("nvidia-smi") and not any(Path(file).exists() for file in GPU_DRIVERS):
        return True
    return choose_device(name).type == "cpu"


def choose_device(name: str) -> "torch.device":
    """`auto` is a GPU if there is one that this build of torch can compute on."""
    import torch

    if name != "auto":
        return _working(name)
    if torch.cuda.is_available():
        try:
            return _working("cuda")
        except UserError as error:
            log.warning("%s Using the CPU.", str(error).removesuffix(" Try device=cpu."))
    return torch.device("cpu")


def _working(name: str) -> "torch.device":
    import torch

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


@contextmanager
def torch_threads(threads: int) -> Iterator[None]:
    import torch

    before = torch.get_num_threads()
    torch.set_num_threads(threads)
    try:
        yield
    finally:
        torch.set_num_threads(before)
