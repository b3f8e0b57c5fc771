import sys
from itertools import chain

from udparse.corpus.reader import read
from udparse.corpus.treebank import find
from udparse.errors import UserError
from udparse.files import open_output
from udparse.model.folder import find_model
from udparse.model.limits import require_within_limits
from udparse.threads import limit_threads

MOST_WORKERS = 4  # each holds a chunk in memory


def predict(
    model: str,
    input: str = "-",
    output: str | None = None,
    keep: bool = False,
    confidence: bool = False,
    threads: int | None = None,
    device: str = "auto",
) -> None:
    """Tag and parse a CoNLL-U file with a trained model.

    UPOS, HEAD and DEPREL are predicted. Everything else comes out as it went in.

    Keys:
      model=       a run's folder, or its model/
      input=       a file, a folder or a glob (default: standard input)
      output=      a file (default: standard output)
      keep=true    fill only the blanks, and build each tree around what is given
      confidence=true
                   add Confidence=0.93 to MISC: the probability that head and label are right
      threads=     at most this many CPU threads (default: every core)
      device=      auto, cpu or cuda (default: auto, a GPU if there is one)

    Examples:
      udparse predict model=runs/hsb input=new.conllu output=parsed.conllu
      udparse predict model=runs/hsb input=half-done.conllu keep=true confidence=true
    """
    folder = find_model(model)
    files = find(input).files
    cores = limit_threads(threads)
    sentences = chain.from_iterable(map(read, files))
    if not (first := next(sentences, None)):
        raise UserError(
            f"{'Standard input' if input == '-' else input} is empty: it has no sentences."
        )
    require_within_limits(first)
    with open_output(output, [*files, *folder.iterdir()]) as stream:
        import torch

        from udparse.model.store import load

        _start_numba()
        parser = load(folder, device)
        # Whole chunks side by side scale better than the small products inside one do.
        workers = 1 if parser.pretrained else min(cores, MOST_WORKERS)
        torch.set_num_threads(cores // workers)
        for sentence in parser.stream(chain([first], sentences), keep, confidence, workers):
            stream.write(sentence.to_conllu())


def _start_numba() -> None:
    """Its first call imports scipy's BLAS, which we do not use and is a tenth of a cold start."""
    from udparse.transitions.system import start

    blas = "scipy.linalg.cython_blas"
    if blas not in sys.modules:
        sys.modules[blas] = None  # type: ignore[assignment]
        start(1)
        del sys.modules[blas]
