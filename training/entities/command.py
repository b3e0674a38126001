"""`syntagma-train entities`: from IOB2 files to an entity network beside a bundle's parser."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path

import torch

from model_core.bundle.pipeline import Pipeline
from model_core.errors import InputError
from model_core.networks.parser.architecture import PARSER, EntitiesEntry
from model_core.networks.parser.entities.gazetteer import Gazetteer
from model_core.networks.parser.entities.network import EntityNetwork
from model_core.networks.parser.entities.recognizer import WordVectors
from model_core.runtime.devices import choose_backend
from model_core.text.files import read_lines
from training import cluster
from training.corpora import split_off_dev
from training.entities.iob2 import Labelled, read_iob2
from training.entities.lessons import dev_lessons, training_lessons
from training.entities.names import capital_classes, gazetteer_of, votes_of
from training.entities.recipe import EntityRecipe
from training.entities.task import EntityTask
from training.export import ExportedNetwork, write_over
from training.loop import Trainer
from training.parser.frozen import ground, ground_of_run, plan_on, state_size
from training.run import Options, Run, digest_of, read_recipe


def check_files(paths: Sequence[Path]) -> None:
    """So that a fault shows before a parser has trained for an hour."""
    if paths:
        _labels(sentence for path in paths for sentence in read_iob2(path))


def options_beside_parser(options: Options, files: Sequence[Path]) -> Options:
    """With a treebank, the flags for the dev set, the recipe and the time are the parser's."""
    own: dict[str, object] = {"train": tuple(files)}
    if options.train:
        own |= {"dev": None, "recipe": "default", "max_minutes": None}
    return options.model_copy(update=own)


def train_entities(options: Options, init: str | None, weak: Sequence[Path] = ()) -> None:
    run = Run.beside(options.out, "entities")
    recipe = read_recipe(options, run, EntityRecipe)
    base = ground(options.out, init, "entities")
    files = {path: read_iob2(path) for path in (*options.train, *weak)}
    train = [sentence for path in options.train for sentence in files[path]]
    labels = _labels(train)
    train, dev = (
        (train, read_iob2(options.dev)) if options.dev else split_off_dev(train, recipe.seed)
    )
    sources = [train, *(_renamed(files[path], recipe.data.renamed, labels) for path in weak)]
    counts = {path: len(sentences) for path, sentences in files.items()}
    counts |= {path: sum(1 for _ in read_lines(path)) for path in options.unlabeled}

    backend = choose_backend("cuda" if options.device == "cuda" else "cpu")
    parser, vectors = Pipeline(base, backend, only=PARSER)[PARSER], WordVectors(base)
    sizes = {"state_size": state_size(parser), "vector_size": vectors.size}
    recipe = recipe.model_copy(update={"network": recipe.network.model_copy(update=sizes)})
    data = digest_of([*options.train, options.dev, *weak, None, *options.unlabeled])
    run.begin(plan_on(base, options, recipe, data, counts), options.restart)

    def learn() -> Gazetteer:
        votes = votes_of(sentence for source in sources for sentence in source)
        return gazetteer_of(votes, labels, capital_classes(options.unlabeled))

    gazetteer = run.table("entities", "gazetteer", Gazetteer, learn)
    lessons = training_lessons(sources, gazetteer, parser, recipe)
    torch.manual_seed(recipe.seed)
    network = EntityNetwork(recipe.network, gazetteer)
    held_out = dev_lessons(dev, gazetteer, parser, recipe)
    task = EntityTask(recipe, network, labels, vectors, lessons, held_out)
    task.module.to(options.device)
    Trainer(task, run.checkpoint("entities"), recipe.seed, options.max_minutes).run()
    if cluster.is_leader():
        export_entities(run, options.out)


def export_entities(run: Run, out: Path, name: str | None = None) -> None:
    """All other files stay as they are in `out`, or else in the bundle that the run began from."""
    plan, (base, parser) = run.plan, ground_of_run(run, out, "entities")
    gazetteer = run.load("gazetteer", Gazetteer)
    config = EntityRecipe.model_validate(plan.recipe).network
    network = EntityNetwork(config, gazetteer).eval()
    scores = run.restore("entities", network)
    entry = EntitiesEntry(config=config, **plan.provenance.model_dump() | {"dev_scores": scores})
    exported = ExportedNetwork("entities", network, {"gazetteer": gazetteer}, network.ranges)
    write_over(
        base, out, name or plan.name, parser.model_copy(update={"entities": entry}), exported
    )


def _labels(sentences: Iterable[Labelled]) -> list[str]:
    labels = sorted({entity.label for sentence in sentences for entity in sentence.entities})
    if not labels:
        raise InputError("every tag in the IOB2 files is O; mark entities with B-LABEL and I-LABEL")
    return labels


def _renamed(
    sentences: Iterable[Labelled], names: Mapping[str, str], labels: Collection[str]
) -> list[Labelled]:
    def label(old: str) -> str:
        return old if old in labels else names.get(old, old)

    return [
        Labelled(
            forms, [e._replace(label=new) for e in entities if (new := label(e.label)) in labels]
        )
        for forms, entities in sentences
    ]
