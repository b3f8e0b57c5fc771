"""Which sentences, and which files, are the same."""

import hashlib
import re
import string
import unicodedata
from codecs import BOM_UTF8
from collections.abc import Hashable
from pathlib import Path

from udparse.corpus.labels import BLANK
from udparse.corpus.reader import open_bytes
from udparse.corpus.sentence import Sentence

# Not `\W`, which would take the vowel signs of Indic scripts too.
PUNCTUATION = re.compile(
    rf"[\s{re.escape(string.punctuation)}\u2000-\u206f\u3008-\u3011«»¡¿،؛؟।、。]+"
)


def sentence_key(sentence: Sentence) -> Hashable:
    """Equal for the same text, whatever its case, Unicode form, punctuation and tokenisation.

    A sentence without word forms is known by its annotation.
    """
    text = unicodedata.normalize("NFKC", "".join(sentence.tokens)).casefold()
    if not text.strip(BLANK):
        return sentence.upos, sentence.heads, sentence.deprels
    return PUNCTUATION.sub("", text) or text


def fingerprint(sentence: Sentence) -> str:
    """By these a model remembers its target sentences, without holding their text."""
    return hashlib.sha256(repr(sentence_key(sentence)).encode()).hexdigest()[:12]


def file_digest(file: Path) -> str:
    """SHA-256 of a file of any format, whatever its line ends and byte-order mark."""
    digest = hashlib.sha256()
    with open_bytes(file) as stream:
        for line in stream:
            digest.update(line.removeprefix(BOM_UTF8).rstrip(b"\r\n") + b"\n")
    return digest.hexdigest()
