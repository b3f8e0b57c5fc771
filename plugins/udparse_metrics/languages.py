"""How two corpora's languages are related, by the catalogue of UD treebanks."""

from functools import cache

from udparse.plugin import Corpus, Entry, UserError, catalogue, unknown

RELATIONS = ("same_language", "same_genus", "same_family", "same_script")
NOT_FAMILIES = ("", "Code switching", "Constructed", "Creole", "Sign Language")


def language_code(name: str) -> str:
    """`hsb` for `hsb_ufal` and the like; a name that is not of a UD language stays whole."""
    code = name.partition("_")[0]
    return code if code in _languages() else name


def named(language: str) -> Entry:
    """The entry for a treebank's or a language's code."""
    if entry := _entry(language.lower()):
        return entry
    raise unknown("language code", language, _languages())


def entries(corpus: Corpus) -> list[Entry]:
    """One for each treebank in a corpus, known by its files' names or else by its own."""
    codes = [file.name.partition("-ud-")[0] for file in corpus.files if "-ud-" in file.name]
    if found := [entry for entry in map(_entry, codes or [corpus.name]) if entry]:
        return found
    raise UserError(f"the language of {corpus.name} is not in the catalogue of UD treebanks.")


def relatedness(targets: list[Entry], supplements: list[Entry]) -> dict[str, int]:
    """Each relation holds if it does for any supplement; `sameness` is how many hold."""
    pairs = [_relations(target, other) for target in targets for other in supplements]
    holds = dict(zip(RELATIONS, map(any, zip(*pairs, strict=True)), strict=True))
    return {name: int(value) for name, value in holds.items()} | {"sameness": sum(holds.values())}


def _relations(first: Entry, second: Entry) -> tuple[bool, ...]:
    language = language_code(first.treebank) == language_code(second.treebank)
    family = first.family == second.family and first.family not in NOT_FAMILIES
    genus = family and first.genus == second.genus != ""
    script = not set(first.scripts.split(",")).isdisjoint(filter(None, second.scripts.split(",")))
    return language, language or genus, language or family, script


def _entry(code: str) -> Entry | None:
    return catalogue().get(code) or _languages().get(code.partition("_")[0])


@cache
def _languages() -> dict[str, Entry]:
    return {code.partition("_")[0]: entry for code, entry in reversed(catalogue().items())}
