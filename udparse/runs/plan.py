"""A run's plan: all that is decided before any weight exists."""

from dataclasses import asdict, dataclass, replace
from functools import cached_property
from itertools import zip_longest
from pathlib import Path
from typing import Any

from udparse.corpus.corpus import Corpus
from udparse.corpus.seen import Seen
from udparse.errors import UserError
from udparse.files import user_path
from udparse.interlinear.dictionary import Entry, read_dictionary
from udparse.mixing.choice import Choice, choose
from udparse.mixing.data import Data, Learner, gather, is_foreseeable
from udparse.mixing.library import Library
from udparse.mixing.request import Request
from udparse.pipeline.architecture import Architecture
from udparse.pipeline.inputs import input_files
from udparse.runs import folder
from udparse.runs.recipe import Recipe, Training
from udparse.runs.settings import Settings, names
from udparse.runs.start import Start, choose_start


@dataclass(frozen=True)
class Plan:
    settings: Settings  # as the user gave them
    out: Path
    request: Request
    choice: Choice
    training: Training
    start: Start
    dictionaries: dict[Path, str | None]  # and their encodings
    texts: list[Path]
    library: Library

    @property
    def learner(self) -> Learner:
        recipe = self.training.recipe
        seen = self.start.model.seen if self.start.model else Seen({})
        return Learner(recipe.network, frozenset(recipe.columns), seen)

    @property
    def logger(self) -> dict[str, Any]:
        return self.settings.logger

    @property
    def sweep(self) -> Path | None:
        """The folder of the sweep, if the run is one's job."""
        return self.out.resolve().parent if self.settings.sweep else None

    @property
    def score(self) -> float | None:
        """That by which a sweep screened the run, or else that of `auto`'s best supplement."""
        own = self.choice.score if self.choice.supplements else None
        return self.settings.sweep.get("score", own)

    @cached_property
    def data(self) -> Data:
        return gather(self.request, self.choice, self.learner, self.library)

    @cached_property
    def entries(self) -> list[Entry]:
        return [entry for each in self.dictionaries.items() for entry in read_dictionary(*each)]

    @property
    def config(self) -> dict[str, Any]:
        """The settings, with all that shapes the network moved into the recipe."""
        wired = {"recipe": asdict(self.training.recipe), "columns": None}
        return self.settings.model_dump() | wired | {"out": str(self.out)}

    def foresee_supplements(self) -> list[Corpus]:
        """Those that the run will train on or select from. It raises what gathering would."""
        if is_foreseeable(self.request, self.choice, self.learner, self.library):
            return list(self.choice.supplements)
        return self.data.originals

    def describe(self) -> dict[str, Any]:
        """What a dry run prints. A finished run has had its data, whatever would be chosen now."""
        finished = folder.is_finished(self.out)
        results = folder.read_json(self.out / folder.RESULTS) if finished else {}
        data = results["data"] if finished else self.describe_data()
        return {
            "out": str(self.out),
            "finished": finished,
            "target": self.choice.treebank.name,
            "supplements": [each["name"] for each in data["supplements"]],
            "base": results.get("base", False) if finished else bool(self.start.base),
            "seed": self.training.seed,
            "data": data,
        }

    def describe_data(self) -> dict[str, Any]:
        treebank, mixture = self.choice.treebank, self.data.mixture
        supplements = map(self._describe, self.data.originals, mixture.supplements, mixture.weights)
        return {
            "target": self._describe(treebank.train, mixture.target),
            "supplements": list(supplements),
            "dev": self._describe(treebank.dev),
            "test": self._describe(treebank.test),
        }

    def _describe(self, whole: Corpus | None, used: Corpus | None = None, weight: float = 1) -> Any:
        if not whole:
            return None
        used = used or self.library.read(whole)
        return {
            "name": whole.name,
            "files": [str(file.resolve()) for file in whole.files],
            "sha256": self.library.digest(whole),
            "licence": whole.licence,
            "sentences": len(used.sentences),
            "words": used.words,
            "weight": weight,
        }


def make_plan(settings: Settings, library: Library | None = None, out: Path | None = None) -> Plan:
    """Nothing is written. Plans that share a `library` read each corpus once."""
    library, request = library or Library(), settings.request
    library.require_plugins(request)
    usual = Path("runs", Path(library.treebank(request.target).name).name)
    out = out or (user_path(settings.out) if settings.out else usual)
    if not folder.is_finished_in_format_1(out):
        library.require_training_files(request.target)
    start = choose_start(settings, request, library)
    training = Training(
        recipe=_wired(settings, start.init.description if start.init else None),
        seed=settings.seed,
        fine_tune=settings.fine_tune,
        init=str(start.init.folder) if start.init else None,
        base=str(start.base.folder) if start.base else None,
        glosses=settings.glosses,
        related=list(request.related),
        device=settings.device,
        devices=settings.devices,
        threads=settings.threads,
        trainer=settings.trainer,
        callbacks=settings.callbacks,
    )
    choice = choose(request, library, start.base_treebanks)
    overwritten = out.resolve(), out.resolve() / folder.MODEL
    if start.model and start.model.folder.resolve() in overwritten:
        raise UserError(
            f"The run starts from the model in {out}, which must stay as it is. Name another out=."
        )
    files = [_file("dictionary", user_path(name)) for name in names(settings.dictionary)]
    dictionaries = dict(zip_longest(files, names(settings.encoding)))
    found = (file for name in names(settings.text) for file in input_files(name, None, None))
    texts = [_file("text", file) for file in dict.fromkeys(found)]
    return Plan(settings, out, request, choice, training, start, dictionaries, texts, library)


def _file(key: str, path: Path) -> Path:
    """It is read more than once, which a pipe cannot be."""
    if not path.is_file():
        raise UserError(f"{key}={path} is not a file.")
    return path


def _wired(settings: Settings, old: dict[str, Any] | None) -> Recipe:
    """The recipe, with the network and the columns that the other keys ask for."""
    columns = settings.learned
    if old and settings.columns is None:  # a quicker recipe is no reason to forget a column
        columns |= {name for name, known in old["vocabulary"]["inventory"].items() if known}
    network = _architecture(settings, Architecture(**old["architecture"]) if old else None)
    return replace(settings.recipe, network=network, columns=sorted(columns))


def _architecture(settings: Settings, old: Architecture | None) -> Architecture:
    pretrained = settings.pretrained
    if pretrained and user_path(pretrained).is_dir():
        pretrained = str(user_path(pretrained).resolve())
    if not old:
        return replace(
            settings.recipe.network,
            stack=settings.model["stack"],
            delexicalized=settings.delexicalize,
            pretrained=pretrained,
        )
    if (
        (settings.delexicalize and not old.delexicalized)
        or (pretrained and pretrained != old.pretrained)
        or (old.stack and not settings.model["stack"])
    ):
        raise UserError(
            "init= keeps its model's network. Drop model=, delexicalize= and pretrained=."
        )
    return old
