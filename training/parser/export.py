"""From a run's checkpoints to the parser, its segmenter and its encoder in a bundle."""

import random
from pathlib import Path

import torch

from model_core.bundle.reader import Bundle
from model_core.limits import Limits
from model_core.networks.layers import Standardizer
from model_core.networks.parser.architecture import PARSER, ParserEntry
from model_core.networks.parser.lemmatizer import Lemmatizer
from model_core.networks.parser.network import ParserNetwork
from model_core.networks.parser.segmenter.features import PieceReader
from model_core.networks.parser.segmenter.network import SegmenterNetwork
from model_core.networks.parser.segmenter.tokenizer import TokenizerRules
from model_core.networks.parser.vocabulary import (
    ROOT,
    ROOT_ROW,
    UNKNOWN,
    WORD_COLUMN,
    ParserVocabulary,
    unpacked,
)
from training.console import console
from training.export import ExportedNetwork, existing_bundle, write_model, write_over
from training.parser.calibration import Calibration
from training.parser.pretrained import Pretrained
from training.parser.recipe import ParserRecipe
from training.quantize import input_ranges
from training.run import Run

# The checkpoints of the stages that may follow the first.
FINISHING, SELF_TRAINING = "finishing", "self-training"
_TYPICAL_SENTENCES, _TYPICAL_LENGTH = 128, 16
# An encoder's states have heavier tails than a Gaussian.
_CONTEXT_TAILS = 1.5


def export_parser(run: Run, out: Path, name: str | None = None) -> None:
    plan = run.plan
    recipe = ParserRecipe.model_validate(plan.recipe)
    if recipe.only_segmenter:
        _export_segmenter(run, recipe, out, name or plan.name)
        return
    vocabulary = run.load("vocabulary", ParserVocabulary)
    assert recipe.decoder != "auto"
    parser = ParserNetwork(recipe.network, vocabulary).eval()
    segmenter = SegmenterNetwork(recipe.segmenter).eval()
    scores = restore_best_stage(run, parser) | run.restore("segmenter", segmenter)
    if run.has("calibration"):
        parser.arcs.scale(1 / run.load("calibration", Calibration).temperature)
    entry = ParserEntry(
        config=recipe.network,
        segmenter=recipe.segmenter,
        decoder=recipe.decoder,
        **plan.provenance.model_dump() | {"dev_scores": scores},
    )
    rules = run.load("tokenizer", TokenizerRules)
    lemmatizer = run.load("lemmatizer", Lemmatizer)
    forms = _typical_forms(vocabulary)
    networks = [
        _parser(parser, vocabulary, lemmatizer, forms),
        _segmenter(segmenter, rules, forms),
    ]
    if config := recipe.network.encoder:
        _, tokenizer, encoder = Pretrained.load(config, run.folder)
        networks.append(ExportedNetwork("encoder", encoder, {"tokenizer": tokenizer}, {}))
    # An adapted bundle takes along its origin's other models, unless it has its own.
    base = existing_bundle(out)
    if plan.origin and not (base and base.manifest.entries.keys() - {PARSER.name}):
        if plan.origin.is_dir():
            base = Bundle(plan.origin)
        else:
            console.print(f"warning: {plan.origin} is gone, so {out} gets only the parser")
    write_model(out, name or plan.name, plan.language, entry, networks, base)
    if base and (old := base.manifest.entry(PARSER)):
        for part, was_there in (("entities", old.entities), ("run-ons", old.run_ons)):
            if was_there:
                console.print(
                    f"{out}: has no {part} now, since they were learned on the old parser; "
                    f"`syntagma-train {part}` learns them on this one"
                )


def _export_segmenter(run: Run, recipe: ParserRecipe, out: Path, name: str) -> None:
    """All other files stay as they are in `out`, or else in the bundle that the run began from."""
    plan, base = run.plan, existing_bundle(out)
    if not (base and base.manifest.entry(PARSER)):
        assert plan.origin
        base = Bundle(plan.origin)
    old = base.manifest.entry(PARSER)
    assert old
    network = SegmenterNetwork(recipe.segmenter).eval()
    scores = old.dev_scores | run.restore("segmenter", network)
    sources = plan.provenance.model_copy(
        update={"data": tuple(dict.fromkeys(plan.provenance.data))}
    )
    entry = old.model_copy(
        update={**dict(sources), "segmenter": recipe.segmenter, "dev_scores": scores}
    )
    forms = _typical_forms(base.load("parser/vocabulary.json", ParserVocabulary))
    segmenter = _segmenter(network, run.load("tokenizer", TokenizerRules), forms)
    write_over(base, out, name, entry, segmenter)


def restore_best_stage(run: Run, parser: ParserNetwork) -> dict[str, float]:
    """Take a later stage's weights only once they beat the first stage's on the dev set."""
    later = [stage for stage in (FINISHING, SELF_TRAINING) if run.checkpoint(stage).exists()]
    best = max(["parser", *later], key=lambda stage: run.restore(stage, parser).get("LAS", 0))
    return run.restore(best, parser)


def _typical_forms(vocabulary: ParserVocabulary) -> list[str]:
    """Words by Zipf's law. They set the ranges of activations, so export needs no corpus."""
    words = [*vocabulary.words, "unknown"]
    odds = [1 / rank for rank in range(1, len(words) + 1)]
    forms = random.Random(0).choices(words, odds, k=_TYPICAL_SENTENCES * _TYPICAL_LENGTH)
    return [form.title() if index % 7 == 0 else form for index, form in enumerate(forms)]


def _parser(
    parser: ParserNetwork, vocabulary: ParserVocabulary, lemmatizer: Lemmatizer, forms: list[str]
) -> ExportedNetwork:
    rows = [vocabulary.feature_row(form, parser.config.spelling_buckets) for form in forms]
    rows[::_TYPICAL_LENGTH] = [ROOT_ROW] * _TYPICAL_SENTENCES
    features = torch.from_numpy(unpacked(rows)).view(_TYPICAL_SENTENCES, _TYPICAL_LENGTH, -1)
    inputs = [features, torch.where(features[..., WORD_COLUMN] == ROOT, ROOT, UNKNOWN)]
    if encoder := parser.config.encoder:
        shape = _TYPICAL_SENTENCES, _TYPICAL_LENGTH - 1, encoder.width
        noise = torch.randn(shape, generator=torch.Generator().manual_seed(0))
        standardizer = parser.context[0]
        assert isinstance(standardizer, Standardizer)
        inputs.append(standardizer.mean + _CONTEXT_TAILS * standardizer.deviation * noise)
    with torch.no_grad():
        _, arcs, latent = parser.encode(*inputs)
    heads = arcs.argmax(-1)
    ranges = input_ranges(parser, lambda: (parser.encode(*inputs), parser.label(latent, heads)))
    tables = {"vocabulary": vocabulary, "lemmatizer": lemmatizer}
    return ExportedNetwork("parser", parser, tables, ranges)


def _segmenter(
    network: SegmenterNetwork, rules: TokenizerRules, forms: list[str]
) -> ExportedNetwork:
    reader = PieceReader(rules, network.features.num_embeddings)
    (pieces,) = reader.paragraphs(" ".join(forms), Limits().run_characters)
    features = torch.tensor(pieces.features[None])
    ranges = input_ranges(network, lambda: network.score(features))
    return ExportedNetwork("segmenter", network, {"tokenizer": rules}, ranges)
