"""The parser that training starts from: a new one, the base model, or that of `init=`."""

from collections.abc import Sequence
from dataclasses import replace

import torch

from udparse.corpus.mixture import Mixture
from udparse.corpus.sentence import Sentence
from udparse.evidence.dictionary import Dictionary
from udparse.evidence.glosses import GlossWords, glosses_of
from udparse.evidence.language import Language, usual_glosses
from udparse.evidence.lexicon import sample_to_count
from udparse.evidence.vectors import Vectors
from udparse.nn.backend import TorchBackend
from udparse.nn.network import Network
from udparse.nn.pretrained import PretrainedEncoder
from udparse.nn.transfer import transfer
from udparse.pipeline.architecture import Architecture
from udparse.pipeline.inventory import Inventory
from udparse.pipeline.parser import Parser
from udparse.pipeline.vocabulary import Vocabulary
from udparse.runs.recipe import Training
from udparse.training.resources import Resources


def starting_parser(
    old: Parser[TorchBackend] | None, training: Training, mixture: Mixture, resources: Resources
) -> Parser[TorchBackend]:
    """With room for all that is new in the mixture."""
    known = old.vocabulary if old else Vocabulary()
    if known.word_orders:  # a base model's features are those of no one language
        known = replace(known, inventory=Inventory())
    target = mixture.target.sentences
    supplements = [sentence for corpus in mixture.supplements for sentence in corpus.sentences]
    architecture = _architecture(training, old.architecture if old else None, target, resources)
    recipe = training.recipe
    vocabulary = known.extended(architecture, target, supplements, recipe.subtypes, recipe.columns)
    language = _language(known, architecture, target, resources, training.related)
    vocabulary = replace(
        vocabulary,
        language=language,
        gloss_features=known.gloss_features.extended(language.gloss_keys(target).ravel()),
        word_orders={},
    )
    parser = new_parser(architecture, vocabulary, training.seed)
    if old:
        transfer(old.backend.network, old.vocabulary, parser.backend.network, vocabulary)
    return parser


def new_parser(
    architecture: Architecture, vocabulary: Vocabulary, seed: int
) -> Parser[TorchBackend]:
    torch.manual_seed(seed)
    network = Network(architecture, vocabulary)
    network.initialise()
    return Parser(TorchBackend(network), vocabulary)


def _architecture(
    training: Training, old: Architecture | None, target: Sequence[Sentence], resources: Resources
) -> Architecture:
    """The recipe's network or the old one, with an input for each kind of evidence there is."""
    wanted = training.recipe.network
    architecture = replace(old, stack=wanted.stack, pretrained=wanted.pretrained) if old else wanted
    if old and old.pretrained_pin:
        architecture = replace(architecture, pretrained=old.pretrained)
    elif wanted.pretrained:
        encoder = PretrainedEncoder(wanted.pretrained)
        architecture = replace(
            architecture, pretrained_size=encoder.size, pretrained_pin=encoder.pin
        )
    if architecture.delexicalized:
        return architecture
    inputs = set(architecture.inputs)
    is_glossed = any(any(glosses_of(sentence)) for sentence in target) or resources.glossary
    if not training.glosses:
        inputs.discard("glosses")
    elif is_glossed and architecture.feature_size:
        inputs.add("glosses")
    if resources.entries:
        inputs.add("dictionary")
    if resources.text:
        inputs.add("vectors")
    return replace(architecture, inputs=sorted(inputs))


def _language(
    known: Vocabulary,
    architecture: Architecture,
    target: Sequence[Sentence],
    resources: Resources,
    related: Sequence[str],
) -> Language:
    old = known.language
    gloss_words = old.gloss_words or GlossWords()
    language = Language(dictionary=old.dictionary, vectors=old.vectors)
    if "glosses" in architecture.inputs:
        glossary = old.glossary | usual_glosses(target) | resources.glossary
        language = replace(
            language, gloss_words=gloss_words, glossary=dict(sorted(glossary.items()))
        )
    if resources.entries and "dictionary" in architecture.inputs:
        language = replace(language, dictionary=Dictionary.of(resources.entries, gloss_words))
    # The weights of a trained model suit its own vectors, whose axes new ones would not share.
    if "vectors" in architecture.inputs and not old.vectors:
        language = replace(language, vectors=Vectors.learn(resources.text))
    if "lexicon" in architecture.inputs:
        relatives = [known.word_orders[name] for name in related if name in known.word_orders]
        language = language.counting(sample_to_count(target), relatives)
    return language
