"""The command `syntagma-train`. Torch is imported late, so that `--help` is quick."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from model_core.bundle.reader import ENGLISH, Bundle
from model_core.command_line import new_app, run_app
from model_core.errors import InputError
from model_core.networks.parser.architecture import PARSER
from model_core.runtime.devices import choose_backend
from training import data_commands
from training.disk import explains_a_full_disk
from training.flags import (
    Dev,
    OnDevice,
    Out,
    Unlabeled,
    options_of,
    require_torch,
    spread_file_lists,
    with_run_flags,
)

app = new_app("Train, export and evaluate Syntagma's models.")


@app.command()
@with_run_flags()
@explains_a_full_disk()
def parser(
    context: typer.Context,
    out: Out,
    train: Annotated[
        list[Path] | None, Option(help="A treebank in CoNLL-U; may be repeated.")
    ] = None,
    dev: Dev = None,
    unlabeled: Unlabeled = None,
    vectors: Annotated[Path | None, Option(help="Word vectors in word2vec's text format.")] = None,
    teacher: Annotated[
        Path | None, Option(help="A bundle that labels the --unlabeled text, to learn from.")
    ] = None,
    init: Annotated[
        str | None, Option(help="A bundle's folder, or en, whose parser to adapt.")
    ] = None,
    entities: Annotated[
        list[Path] | None,
        Option(
            help="IOB2 files, to learn entities from too; with --init, --train may be left out."
        ),
    ] = None,
) -> None:
    """Train a parser. Running the same command again resumes it."""
    if not train and not (init and entities):
        raise InputError("give --train with a treebank, or --init with --entities")
    options = options_of(context.params)
    from training.entities.command import check_files, options_beside_parser, train_entities
    from training.parser.command import train_parser

    check_files(entities or ())
    if train:
        train_parser(options, vectors, teacher, init)
    if entities:
        train_entities(options_beside_parser(options, entities), None if train else init)


@app.command()
@with_run_flags(without="lang")
@explains_a_full_disk()
def entities(
    context: typer.Context,
    train: Annotated[list[Path], Option(help="Sentences with entities, in IOB2.")],
    out: Out,
    dev: Dev = None,
    weak: Annotated[
        list[Path] | None, Option(help="IOB2 that a model labelled, or that has other conventions.")
    ] = None,
    unlabeled: Annotated[
        list[Path] | None, Option(help="Raw text, to learn which words have capitals.")
    ] = None,
    init: Annotated[
        str | None, Option(help="A bundle's folder, or en, to add them to; by default OUT.")
    ] = None,
) -> None:
    """Learn named entities on a parser, which stays as it is. The same command resumes it."""
    options = options_of(context.params | {"lang": None})
    from training.entities.command import train_entities

    train_entities(options, init, weak or ())


@app.command()
@with_run_flags(without="lang")
@explains_a_full_disk()
def run_ons(
    context: typer.Context,
    train: Annotated[list[Path], Option(help="A treebank in CoNLL-U; may be repeated.")],
    out: Out,
    dev: Dev = None,
    unlabeled: Unlabeled = None,
    init: Annotated[
        str | None, Option(help="A bundle's folder, or en, to add it to; by default OUT.")
    ] = None,
) -> None:
    """Learn where sentences without final marks end, on a parser that stays as it is."""
    options = options_of(context.params | {"lang": None})
    from training.run_ons.command import train_run_ons

    train_run_ons(options, init)


@app.command()
@with_run_flags()
@explains_a_full_disk()
def savae(
    context: typer.Context,
    train: Annotated[list[Path], Option(help="Text, one sentence a line, or tagged CoNLL-U.")],
    out: Out,
    dev: Dev = None,
    unlabeled: Unlabeled = None,
    parser: Annotated[
        Path | None, Option(help="The bundle that tags the text; by default OUT, else English.")
    ] = None,
) -> None:
    """Train a Syntax-Aware VAE. Running the same command again resumes it."""
    options = options_of(context.params)
    from training.savae.command import train_savae

    train_savae(options, parser)


@app.command()
@with_run_flags()
@explains_a_full_disk()
def realizer(
    context: typer.Context,
    train: Annotated[list[Path], Option(help="English, one sentence a line, or parsed CoNLL-U.")],
    out: Out,
    dev: Dev = None,
    pairs: Annotated[
        Path | None, Option(help="Paraphrases: two sentences a line, with a tab between them.")
    ] = None,
    parser: Annotated[
        Path | None, Option(help="The bundle that parses the text; by default OUT, else English.")
    ] = None,
) -> None:
    """Train a realizer. Running the same command again resumes it."""
    options = options_of(context.params)
    from training.realizer.command import train_realizer

    train_realizer(options, parser, pairs)


@app.command()
@with_run_flags()
@explains_a_full_disk()
def writer(
    context: typer.Context,
    train: Annotated[list[Path], Option(help="English, one sentence a line, or parsed CoNLL-U.")],
    out: Out,
    dev: Dev = None,
    pairs: Annotated[
        list[Path] | None,
        Option(help="Paraphrases: two sentences a line, with a tab between them."),
    ] = None,
    init: Annotated[
        str | None, Option(help="A bundle's folder, or en, whose writer to go on from.")
    ] = None,
    wordnet: Annotated[
        Path | None, Option(help="WordNet's dict folder, to learn families of words from.")
    ] = None,
    parser: Annotated[
        Path | None, Option(help="The bundle that parses the text; by default OUT, else English.")
    ] = None,
) -> None:
    """Train a writer and its judge. Running the same command again resumes it."""
    options = options_of(context.params)
    from training.writer.command import train_writer

    train_writer(options, parser, pairs or [], init, wordnet)


@app.command()
@explains_a_full_disk()
def export(
    run: Annotated[Path, Argument(help="A run's folder, such as mine.run.")],
    out: Annotated[Path, Option(help="The bundle to put the models in.")],
    name: Annotated[str | None, Option(help="The bundle's name; by default the run's.")] = None,
) -> None:
    """Export the best weights so far of a run, finished or not."""
    require_torch()
    from training.entities.command import export_entities
    from training.parser.export import export_parser
    from training.realizer.command import export_realizer
    from training.run import Run, checked_name
    from training.run_ons.command import export_run_ons
    from training.savae.command import export_savae
    from training.writer.command import export_writer

    exporters = {
        "parser": export_parser,
        "entities": export_entities,
        "run_ons": export_run_ons,
        "savae": export_savae,
        "realizer": export_realizer,
        "writer": export_writer,
    }
    runs = {model: Run(run if run.name == model else run / model) for model in exporters}
    trained = [model for model in exporters if runs[model].checkpoint(model).exists()]
    if not trained:
        raise InputError(f"{run}: holds no checkpoint; give the folder that training named OUT.run")
    for model in trained:
        exporters[model](runs[model], out, name and checked_name(name))


@app.command()
def evaluate(
    model: Annotated[Path | None, Option(help="A bundle; by default the English one.")] = None,
    test: Annotated[Path | None, Option(help="A treebank to score the parser on.")] = None,
    sentences: Annotated[
        Path | None, Option(help="Held-out text, one sentence a line, to score the latents on.")
    ] = None,
    device: OnDevice = "auto",
) -> None:
    """Score a bundle as it is served, and print JSON."""
    if not test and not sentences:
        raise InputError("give --test for the parser, --sentences for the latents, or both")
    require_torch()
    from model_core.bundle.pipeline import Pipeline
    from model_core.operations.latents import writer_has_latents
    from training.corpora import segment_lines
    from training.parser.evaluation import evaluate_parser
    from training.savae import evaluation as savae
    from training.writer import evaluation as writer

    pipeline = Pipeline(Bundle(model or ENGLISH), choose_backend(device))
    scores = evaluate_parser(pipeline, test) if test else {}
    if sentences:
        held_out = list(segment_lines(sentences, pipeline[PARSER].segmenter))
        if not held_out:
            raise InputError(f"{sentences}: holds no sentences")
        pipeline[PARSER].parse(held_out)
        scoring = writer if writer_has_latents(pipeline) else savae
        measures = (scoring.tag_recall, scoring.content_recovery, scoring.syntax_variety)
        scores["savae"] = {
            k: round(v, 3) for m in measures for k, v in m(pipeline, held_out).items()
        }
    print(json.dumps({"model": pipeline.label, **scores}, indent=2))


for command in (data_commands.download, data_commands.select, data_commands.vectors):
    app.command()(command)


def main() -> None:
    run_app(app, spread_file_lists(sys.argv[1:]))
