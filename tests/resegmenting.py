"""Random analyses of one text, for comparing `evaluate` with the official scorer."""

from dataclasses import replace

from udparse.corpus.sentence import Sentence

RELATIONS = ["nsubj", "obl", "obl:tmod", "det", "case", "aux:pass", "punct", "unknown"]
CHOICES = {
    "lemmas": ["a", "A", "b", "_"],
    "upos": ["NOUN", "VERB", "DET"],
    "xpos": ["N", "V", "_"],
    "feats": ["_", "Case=Nom", "Case=Nom|Typo=Yes", "Case=Nom|Number=Sing", "Number=Sing|Case=Nom"],
    "deprels": RELATIONS,
}


def tokens_of(sentences):
    """Each token's form, its words' forms if it has several, and whether it ends a sentence."""
    for s in sentences:
        multiwords = {first - 1: (last, form) for first, last, form in s.multiwords}
        word = 0
        while word < len(s):
            end, form = multiwords.get(word, (word + 1, s.forms[word]))
            yield form, s.forms[word:end] if word in multiwords else (), end == len(s)
            word = end


def sentences_of(tokens):
    """Sentences with a flat tree. The last token ends one."""
    forms, inserts = [], []
    for number, (form, words, last) in enumerate(tokens, 1):
        if words:
            ids = f"{len(forms) + 1}-{len(forms) + len(words)}"
            inserts.append((len(forms), "\t".join([ids, form, *"_" * 8])))
        forms += words or [form]
        if last or number == len(tokens):
            rest = len(forms) - 1
            tree = [0, *[1] * rest], ["root", *["dep"] * rest]
            yield replace(Sentence.of(forms, ["X"] * len(forms), *tree), inserts=tuple(inserts))
            forms, inserts = [], []


def random_tokens(draw, number):
    """So few letters that forms often match by chance, which tests how ties are broken."""
    forms = ("".join(draw.choices("abÁ", k=draw.randint(1, 3))) for _ in range(number))
    return resegmented(draw, [(form, (), draw.random() < 0.15) for form in forms], draw.random())


def resegmented(draw, tokens, rate):
    def cut(form):
        at = draw.randint(1, max(1, len(form) - 1))
        return [form[:at], form[at:]] if form[:at].strip() and form[at:].strip() else [form]

    def words_of(form):
        words = [*cut(form), *draw.choices(["a", "b", "a b", form], k=draw.randint(1, 2))]
        return [draw.choice([str, str.upper, str.lower])(word) for word in words]

    found = []
    for form, words, last in tokens:
        change = draw.randrange(7) if draw.random() < rate else None
        if change == 0 and found:
            form = found.pop()[0] + draw.choice(["", " ", "\xa0"]) + form
        elif change == 1:
            *before, form = cut(form)
            found += [(part, draw.choice([(), words_of(part)]), False) for part in before]
        elif change == 2:
            form = "\u2009".join(cut(form))
        elif change in (3, 4):
            words = words_of(form)
        elif change == 5:
            words = ()
        found.append((form, words, last != (change == 6)))
    return found


def annotated(draw, sentences, rate):
    """Cells that follow from the forms, so that two analyses agree, but for `rate` of them."""

    def cell(form, choices):
        usual = choices[sum(map(ord, form.lower())) % len(choices)]
        return draw.choice(choices) if draw.random() < rate else usual

    for s in sentences:
        cells = {name: [cell(form, each) for form in s.forms] for name, each in CHOICES.items()}
        cells["deprels"][0] = "root"
        heads = [0, *(cell(s.forms[i], [i, i, max(1, i - 1), 1]) for i in range(1, len(s)))]
        yield replace(s, heads=tuple(heads), **{name: tuple(c) for name, c in cells.items()})
