"""`syntagma-train parser`: from a treebank to a parser in a bundle."""

from collections.abc import Sequence
from functools import partial
from itertools import islice
from pathlib import Path

import torch

from model_core.bundle.manifest import ParserEntry
from model_core.parser.lemmatizer import Lemmatizer
from model_core.parser.network import ParserNetwork
from model_core.parser.vocabulary import RESERVED_IDS, ParserVocabulary, with_root
from model_core.runtime.torch_backend import TorchNetwork
from model_core.segmenter.features import FEATURES
from model_core.segmenter.network import SegmenterNetwork
from model_core.segmenter.segmenter import Segmenter
from model_core.segmenter.tokenizer import TokenizerRules
from model_core.text.conllu import read_conllu
from model_core.text.document import Sentence
from model_core.text.files import read_lines
from model_core.trees.shapes import projectivize
from training.corpora import is_conllu, read_treebank, segment_lines, split_off_dev
from training.export import ExportedNetwork, Function, existing_bundle, write_model
from training.loop import Trainer
from training.parser.lemmas import learn_lemmatizer
from training.parser.recipe import ParserRecipe
from training.parser.segmenter_task import SegmenterTask
from training.parser.task import ParserTask, build_vocabulary
from training.parser.tokenizer_rules import learn_tokenizer_rules
from training.parser.vectors import Vectors, read_vectors
from training.run import (
    Options,
    Plan,
    Run,
    bundle_language,
    bundle_name,
    digest_of,
    provenance,
    read_recipe,
)

# Past this share of crossing arcs, a projective decoder loses more than it gains.
_CROSSING_SHARE_FOR_MST = 0.01
_SEGMENTER_SHARE_OF_TIME = 0.15


def train_parser(options: Options, vectors_file: Path | None) -> None:
    """Train the segmenter, then the parser, then export both."""
    recipe = read_recipe(options, "parser", ParserRecipe)
    bundle = existing_bundle(options.out)
    treebanks = {path: read_treebank(path) for path in options.train}
    train = [sentence for treebank in treebanks.values() for sentence in treebank]
    train, dev = (
        (train, read_treebank(options.dev)) if options.dev else split_off_dev(train, recipe.seed)
    )
    vectors = read_vectors(vectors_file, recipe.data.max_vectors) if vectors_file else None
    recipe = _fitted(recipe, train, vectors.matrix.shape[1] if vectors else 0)
    language = bundle_language(options, bundle)
    counts = {path: len(treebank) for path, treebank in treebanks.items()}
    files = [*options.train, options.dev, *options.unlabeled, vectors_file]
    plan = Plan(
        recipe=recipe.model_dump(mode="json"),
        data_digest=language + digest_of(files),
        name=bundle_name(options, bundle),
        language=language,
        provenance=provenance(options, counts),
        max_minutes=options.max_minutes,
    )
    # CoNLL-U is read now, so that a fault shows before any training; text needs the segmenter.
    limit = recipe.data.max_unlabeled
    unlabeled = {
        path: list(islice(read_conllu(read_lines(path), str(path)), limit))
        for path in filter(is_conllu, options.unlabeled)
    }
    run = Run.beside(options.out, "parser")
    run.begin(plan, options.restart)
    run.save("lemmatizer", learn_lemmatizer(train))
    segmenter = _train_segmenter(run, recipe, options, train, dev)

    for path in options.unlabeled:
        if path not in unlabeled:
            unlabeled[path] = list(islice(segment_lines(path, segmenter), limit))
    counts |= {path: len(sentences) for path, sentences in unlabeled.items()}
    run.begin(plan.model_copy(update={"provenance": provenance(options, counts)}), False)
    raw = [sentence for sentences in unlabeled.values() for sentence in sentences]
    _train_network(run, recipe, options, (train, dev, raw), vectors)
    export_parser(run, options.out)


def export_parser(run: Run, out: Path, name: str | None = None) -> None:
    plan, vocabulary = run.plan, run.load("vocabulary", ParserVocabulary)
    recipe = ParserRecipe.model_validate(plan.recipe)
    assert recipe.decoder != "auto"
    parser, segmenter = (
        ParserNetwork(recipe.network, vocabulary),
        SegmenterNetwork(recipe.segmenter),
    )
    scores = run.restore("parser", parser) | run.restore("segmenter", segmenter)
    entry = ParserEntry(
        config=recipe.network,
        segmenter=recipe.segmenter,
        decoder=recipe.decoder,
        **plan.provenance.model_dump() | {"dev_scores": scores},
    )
    features = torch.from_numpy(with_root([vocabulary.feature_row("a", 1)] * 2)[None])
    zeros = torch.zeros_like(features[..., 0])
    latent = parser.eval().encode(features, zeros)[2].detach()
    networks = [
        ExportedNetwork(
            "parser",
            parser,
            [Function("encode", (features, zeros), 2), Function("label", (latent, zeros), 2)],
            {"vocabulary": vocabulary, "lemmatizer": run.load("lemmatizer", Lemmatizer)},
        ),
        ExportedNetwork(
            "segmenter",
            segmenter,
            [Function("score", (torch.zeros(1, 3, FEATURES, dtype=torch.long),), 2)],
            {"tokenizer": run.load("tokenizer", TokenizerRules)},
        ),
    ]
    write_model(out, name or plan.name, plan.language, entry, networks)


def _train_segmenter(
    run: Run, recipe: ParserRecipe, options: Options, train: list[Sentence], dev: list[Sentence]
) -> Segmenter:
    learn = partial(learn_tokenizer_rules, train, run.plan.language)
    rules = run.table("segmenter", "tokenizer", TokenizerRules, learn)
    torch.manual_seed(recipe.seed)
    task = SegmenterTask(recipe.segmenter, recipe.segmenter_schedule, rules, train, dev)
    task.module.to(options.device)
    minutes = options.max_minutes and options.max_minutes * _SEGMENTER_SHARE_OF_TIME
    Trainer(task, run.checkpoint("segmenter"), recipe.seed, minutes).run()
    return Segmenter(rules, recipe.segmenter, TorchNetwork(task.module.network, options.device))


def _train_network(
    run: Run,
    recipe: ParserRecipe,
    options: Options,
    corpora: tuple[list[Sentence], list[Sentence], list[Sentence]],
    vectors: Vectors | None,
) -> None:
    train, _, raw = corpora
    vector_words = vectors.words if vectors else []
    learn = partial(build_vocabulary, train, raw, vector_words, recipe.data.min_word_count)
    vocabulary = run.table("parser", "vocabulary", ParserVocabulary, learn)
    torch.manual_seed(recipe.seed)
    network = ParserNetwork(recipe.network, vocabulary)
    if vectors:
        network.vectors.weight[:RESERVED_IDS] = 0
        network.vectors.weight[RESERVED_IDS:] = torch.from_numpy(vectors.matrix)
    assert recipe.decoder != "auto"
    task = ParserTask(recipe, network, vocabulary, recipe.decoder, corpora)
    task.module.to(options.device)
    minutes = options.max_minutes and options.max_minutes * (1 - _SEGMENTER_SHARE_OF_TIME)
    Trainer(task, run.checkpoint("parser"), recipe.seed, minutes).run()


def _fitted(recipe: ParserRecipe, train: Sequence[Sentence], vector_size: int) -> ParserRecipe:
    """Settle what depends on the data: the decoder, and the size of external embeddings."""
    decoder, stream = recipe.decoder, None
    if decoder == "auto":
        trees = [[word.head or 0 for word in sentence.words] for sentence in train]
        lifted = sum(a != b for t in trees for a, b in zip(t, projectivize(t), strict=True))
        decoder = "mst" if lifted > _CROSSING_SHARE_FOR_MST * sum(map(len, trees)) else "eisner"
    if vector_size and recipe.network.vectors:
        stream = recipe.network.vectors.model_copy(update={"embedding": vector_size})
    vectors = {"vectors": stream, "vectors_beside_words": 0 if stream else vector_size}
    network = recipe.network.model_copy(update=vectors)
    return recipe.model_copy(update={"decoder": decoder, "network": network})
