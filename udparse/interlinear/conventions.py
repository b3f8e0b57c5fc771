"""What projects usually call their tiers, markers and columns, and what language one is in."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

# The likeliest name of a role comes first. In a name of several words the first role here wins,
# so `morph gloss` is a gloss. A single letter counts only as a whole name.
NAMES = {
    "other": """nt note notes comment comments com cm cmt cmnt rem remarks nq ng np nd lit literal
        cf hn type variant language lang date dt media url title name graid refind
        sound wav audio video gesture gestures
        phones ph lemma lx preface notas nota commentaire комментарий""",
    "start": "elanbegin begin start",
    "end": "elanend end",
    "speaker": "elanparticipant speaker participant spkr spk sp hablante locuteur говорящий",
    "translation": """ft translation translated free trans transl tr tl f l fte fe tre ftn fn ftr
        fr tn tf te eft nft trad traduction traducción traduccion tradução terjemahan übersetzung
        перевод meaning""",
    "category": """ps pos p msa category cat rx wps mps xpos partofspeech speech catégorie
        categoría""",
    "gloss": """ge gl gloss glosses gls g mg wg gle glossing gn gr gf gs gi gp glose gloses glosa
        glosas glosse глосса глоссы""",
    "id": "ref id reference segnum no nr num number номер",
    "morphs": """mb m morph morphs morpheme morphemes mr mph mor morphology analyzed analysed
        segmented segmentation morphème morphèmes morfema morfemas морфемы""",
    "words": "wd word words w wrd token tokens mot mots palabra palabras kata слова",
    "text": """tx t txt text primary transcription transcript trs trn orthography orthographic orth
        ortho or po otx ot ut baseline vernacular original sentence example utterance phrase texte
        texto transcripción transcrição teks текст предложение""",
}
# FLEx's items, whose names ELAN keeps when it imports them: `A_morph-gls-en`.
FLEX_ITEM = re.compile(r"(?:^|_)(phrase|word|morph)-([a-zA-Z]+)(?:-(.+))?$")
FLEX_ROLES = {
    "phrase": {"txt": "text", "gls": "translation", "segnum": "id"},
    "word": {"txt": "words", "gls": "gloss", "pos": "category"},
    "morph": {"txt": "morphs", "gls": "gloss", "msa": "category"},
}
LANGUAGE_NAMES = {
    "en": "eng english anglais inglés fte fe tre te eft stan1293",
    "fr": "fra fre french français francais stan1290",
    "es": "spa spanish español espanol castellano stan1288",
    "pt": "por portuguese português port1283",
    "ru": "rus russian русский russ1263",
    "id": "ind indonesian indonesia indo1316",
    "de": "deu ger german deutsch stan1295",
}
COMMON_WORDS = {
    "en": "the and of to is was he she it they you that this with his her are were have i",
    "fr": "le les des et est il elle ils je une du dans qui pas au pour avec vous",
    "es": "el los las y es del una con su sus lo al pero él ella muy fue cuando",
    "pt": "os e é do da dos não uma um com ele ela em ao foi na você",
    "ru": "и в не на он она они я что с это был была к у его",
    "id": "yang dan di itu ini dia saya tidak ke dengan ada mereka untuk dari sudah",
    "de": "der die das und ist nicht ein eine er sie ich zu den dem mit auf",
}
CODES = {name: code for code, names in LANGUAGE_NAMES.items() for name in [code, *names.split()]}
UNDETERMINED = "und"


class Convention(NamedTuple):
    role: str  # empty if the name is not a usual one
    rank: tuple[int, int] = (0, 0)  # the lower, the likelier
    language: str = ""


@lru_cache(maxsize=4096)
def convention(name: str) -> Convention:
    name = name.partition("@")[0]
    if item := FLEX_ITEM.search(name):
        return Convention(FLEX_ROLES[item[1]].get(item[2], "other"), language=item[3] or "")
    words = re.findall(r"[^\W\d_]+", name.lower())
    if words[1:] or not _role(words).role:  # `FreeTranslation`, but `ELANBegin`
        words = re.findall(r"[^\W\d_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower())
    # Two letters at the start are rather a marker or a speaker: `fr`, `id`, `ES_tx`.
    named = [
        w for i, w in enumerate(words) if w in CODES and (i or len(w) > 2 or w in ("fe", "te"))
    ]
    language = CODES[named[-1]] if named else ""
    rest = [word for word in words if word not in named]
    if language and (not rest or (rest == ["text"] and words[-1] != "id")):
        return Convention("translation", language=language)
    if words[-1:] == ["id"] and _role(rest).role not in ("translation", "gloss"):
        rest, language = words, ""
    return _role(rest)._replace(language=language)


def language_of(texts: Iterable[str], fewest: int = 1) -> str:
    """The language of a tier of translations, if at least so many common words show it."""
    words = Counter(re.findall(r"\w+", " ".join(texts).lower()))
    scores: Counter[str] = Counter()
    for code, common in COMMON_WORDS.items():
        found = [words[word] for word in common.split() if word in words]
        scores[code] = sum(found) if len(found) >= fewest else 0
    (code, best), (_, second) = scores.most_common(2)
    return code if best > max(2 * second, words.total() / 12) else UNDETERMINED


def _role(words: list[str]) -> Convention:
    """`speaker1_words` is a tier of words, but `speaker_id` names the speaker."""
    rest = [word for word in words if word not in NAMES["speaker"].split()]
    if rest != words and _role(rest).role not in ("", "id"):
        return _role(rest)
    for role, names in NAMES.items():
        for rank, name in enumerate(names.split()):
            if name in words and (len(name) > 1 or len(words) == 1):
                return Convention(role, (len(words), rank))
    return Convention("")
