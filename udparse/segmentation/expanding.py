"""The words of tokens that were given one by one."""

from dataclasses import replace

from udparse.corpus.labels import BLANK
from udparse.corpus.sentence import MULTIWORD, NO_HEAD, Sentence
from udparse.segmentation.multiwords import Multiwords
from udparse.segmentation.writing import misc_of_words, multiword_line

ANNOTATION = "lemmas", "upos", "xpos", "feats", "deprels", "deps"


def expanded(sentence: Sentence, multiwords: Multiwords) -> Sentence:
    """Annotation is of words, so a sentence that has any is taken to be split already."""
    if _is_annotated(sentence):
        return sentence
    splits = multiwords.splits(sentence.tokens)
    if not splits:
        return sentence
    given_lines = dict(sentence.inserts)
    forms: list[str] = []
    misc: list[str] = []
    inserts = []
    for place, (words, is_multiword) in enumerate(sentence.token_words()):
        first = words.start
        if is_multiword:
            _, _, cells = given_lines[first].partition("\t")
            inserts.append((len(forms), f"{len(forms) + 1}-{len(forms) + len(words)}\t{cells}"))
        if is_multiword or place not in splits:
            forms += sentence.forms[first : words.stop]
            misc += sentence.misc[first : words.stop]
            continue
        token, token_misc, split = sentence.forms[first], sentence.misc[first], splits[place]
        if split.multiword:
            inserts.append(multiword_line(len(forms), token, len(split.words), token_misc))
        forms += split.words
        misc += misc_of_words(split, token_misc)
    blank = Sentence.of(forms)
    columns = {name: getattr(blank, name) for name in ("forms", "heads", *ANNOTATION)}
    return replace(sentence, **columns, misc=tuple(misc), inserts=tuple(inserts))


def _is_annotated(sentence: Sentence) -> bool:
    cells = {cell for name in ANNOTATION for cell in getattr(sentence, name)}
    has_empty_nodes = not all(MULTIWORD.match(line) for _, line in sentence.inserts)
    return cells != {BLANK} or set(sentence.heads) != {NO_HEAD} or has_empty_nodes
