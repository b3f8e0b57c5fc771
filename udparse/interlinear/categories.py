"""From a project's own parts of speech, in their usual spellings, to universal tags."""

import re
from functools import lru_cache

AFFIX = "affix"  # stands for all that is no word
SPELLINGS = {
    "PROPN": """propn name names proper prop propre propio próprio nprop npr pn np nam toponym
        surname eigenname собств собственное""",
    "AUX": """aux auxiliary auxiliaire auxiliar vaux cop copula copule cópula modal hilfsverb
        связка вспомогательный""",
    "NOUN": """noun nouns n nn nom subst substantive substantif sustantivo sust s substantivo
        nombre nome nf nm m f cn clf classifier nomina benda kb substantiv nomen сущ
        существительное""",
    "VERB": """verb verbs v vb vt vi vtr vintr vitr vd vdt vs vst tv iv verbe verbo verba kerja kk
        coverb converb participle ptcp гл глаг глагол прич причастие""",
    "ADJ": """adj adjective a adjectif adjetivo adjectivo adjektiva adjektiv sifat ks прил
        прилагательное""",
    "ADV": "adv adverb adverbe adverbio advérbio adverbia keterangan нар нареч наречие",
    "PRON": """pron pronoun pro prn pers proform pro-form pronom pronombre pronome pronomina ganti
        pronomen мест местоим местоимение""",
    "DET": """det determiner art article déterminant determinante artículo artigo artikel quant
        quantifier артикль""",
    "ADP": """adp adposition prep preposition post postp postpos postposition circumpos
        circumposition prép préposition preposición posposición posp preposição posposição
        preposisi depan präp präposition предл предлог посл послелог""",
    "NUM": """num numeral number card cardinal cardnum numéral numeralia bilangan числ
        числительное""",
    "CCONJ": "cconj coord coordinating coordinator coordconn coordination",
    "SCONJ": "sconj subord subordinating subordinator subordconn subordination comp complementizer",
    "PART": """part particle prt ptc ptcl pcl particule partícula partikel neg negation част
        частица""",
    "INTJ": """intj interj interjection int excl exclamation interjección interjeição interjeksi
        seru interjektion межд междометие""",
    "PUNCT": "punct punctuation",
    "SYM": "sym symbol",
    "DET PRON": "dem demonstrative démonstratif demostrativo demonstrativo poss possessive",
    "PRON ADV": "interrog interrogative wh",
    "CCONJ SCONJ": """conj conjunction conn connective conjonction conjunción conjunção konjungsi
        sambung konj konjunktion союз""",
    "ADV INTJ": "ideo ideoph ideophone idéophone",
    AFFIX: """affix aff afx prefix pref pfx suffix suff suf sfx infix ifx circumfix interfix
        suprafix simulfix préfixe suffixe affixe prefijo sufijo afijo prefixo sufixo afixo prefiks
        sufiks awalan akhiran imbuhan аффикс суффикс суф префикс приставка character letter
        lettre letra huruf буква""",
}
TAGS = {word: tuple(tags.split()) for tags, words in SPELLINGS.items() for word in words.split()}
# What these say holds wherever they stand: `proper noun`, `v.aux`, `noun suffix`.
DECISIVE = (AFFIX,), ("PROPN",), ("AUX",), ("PRON",), ("CCONJ",), ("SCONJ",)


@lru_cache(maxsize=4096)
def universal_tags(category: str) -> tuple[str, ...]:
    """Every tag that a category such as `n`, `Transitive verb` or `adj/adv` may stand for."""
    alternatives = re.split(r"[,;/|]| or ", category.lower())
    return tuple(dict.fromkeys(tag for one in alternatives for tag in _tags(one.strip())))


def _tags(category: str) -> tuple[str, ...]:
    if category in TAGS:
        return TAGS[category]
    known = [TAGS[word] for word in re.findall(r"[^\W\d_]+", category) if word in TAGS]
    decisive = [tags for tags in DECISIVE if tags in known]
    return next(iter(decisive + sorted(known, key=len)), ())
