import logging
from dataclasses import replace

from udparse.cli.parsing import InputFormat, open_parsing
from udparse.corpus.identity import fingerprint
from udparse.corpus.sentence import Sentence
from udparse.errors import UserError
from udparse.mixing.selection import Budget

log = logging.getLogger(__name__)


def suggest(
    model: str,
    input: str,
    output: str | None = None,
    input_format: InputFormat | None = None,
    count: int | None = None,
    words: int | None = None,
    threads: int | None = None,
    device: str = "auto",
) -> None:
    """Write the sentences that are most useful to correct next, pre-annotated.

    They are those on whose words the parser expects most errors, and they are unlike each other.
    Sentences that the model was trained on are left out, and any annotation that is there is kept.

    Keys:
      model=     a run's folder, or its model/
      input=     CoNLL-U or raw text: a file, a folder or a glob
      input_format=
                 conllu, text, lines or tokens, as for predict (default: text for a .txt file)
      output=    a file (default: standard output)
      count=     how many sentences (default: 20)
      words=     how many words, at most
      threads=   at most this many CPU threads (default: every core)
      device=    auto, cpu or cuda

    Examples:
      udparse suggest model=runs/mine input=unannotated.conllu output=next.conllu
      udparse suggest model=runs/mine input=stories.txt words=500 output=next.conllu
    """
    budget = Budget(count=count, words=words)
    with open_parsing(model, input, input_format, output, threads, device) as parsing:
        from udparse.pipeline.suggestions import by_usefulness

        parser = parsing.parser
        parser.require_arc_scorer()
        seen = set(parser.provenance["target_sentences"])
        pool = [sentence for sentence in parsing.sentences if fingerprint(sentence) not in seen]
        if not pool:
            raise UserError(f"{input} has no sentence that the model was not trained on.")
        chosen = budget.take(by_usefulness(parser, pool, parsing.workers), default=20)
        for sentence in parser.stream(map(_standalone, chosen), keep=True, confidence=True):
            parsing.output.write(sentence.to_conllu())
    log.info("Chose %d of %d sentences.", len(chosen), len(pool))


def _standalone(sentence: Sentence) -> Sentence:
    """The segmenter's marks of paragraphs and documents are untrue of sentences out of order."""
    if sentence.path:
        return sentence
    return replace(sentence, comments=tuple(c for c in sentence.comments if c[:5] != "# new"))
