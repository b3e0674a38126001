"""`syntagma-train run-ons`: from sentences to a network beside a bundle's parser."""

import random
from collections.abc import Iterable
from pathlib import Path

import torch

from model_core.bundle.pipeline import Pipeline
from model_core.errors import InputError
from model_core.networks.parser.architecture import PARSER, RunOnsEntry
from model_core.networks.parser.run_ons.network import RunOnNetwork
from model_core.runtime.devices import choose_backend
from training import cluster
from training.corpora import read_treebank, split_off_dev
from training.export import ExportedNetwork, write_over
from training.loop import Trainer
from training.parser.frozen import ground, ground_of_run, plan_on, state_size
from training.parser.raw_text import RawText
from training.parser.typing_styles import unpunctuated_style
from training.run import Options, Run, digest_of, read_recipe
from training.run_ons.lessons import (
    Lesson,
    Paragraph,
    lessons_of,
    made_up_paragraphs,
    treebank_paragraphs,
    typed,
)
from training.run_ons.recipe import RunOnRecipe
from training.run_ons.task import RunOnTask


def train_run_ons(options: Options, init: str | None) -> None:
    run = Run.beside(options.out, "run_ons")
    recipe = read_recipe(options, run, RunOnRecipe)
    base = ground(options.out, init, "run-ons")
    treebanks = {path: read_treebank(path) for path in options.train}
    train = [sentence for treebank in treebanks.values() for sentence in treebank]
    dev = read_treebank(options.dev) if options.dev else []
    train, dev = (train, dev) if dev else split_off_dev(train, recipe.seed)
    raw = RawText(options.unlabeled, recipe.data.max_unlabeled, recipe.seed)

    backend = choose_backend("cuda" if options.device == "cuda" else "cpu")
    parser = Pipeline(base, backend, only=PARSER)[PARSER]
    config = recipe.network.model_copy(update={"state_size": state_size(parser)})
    recipe = recipe.model_copy(update={"network": config})
    counts = {path: len(treebank) for path, treebank in treebanks.items()} | raw.counts
    data = digest_of([*options.train, options.dev, *options.unlabeled])
    run.begin(plan_on(base, options, recipe, data, counts), options.restart)
    rng = random.Random(recipe.seed)

    def unmarked(paragraphs: Iterable[Paragraph]) -> list[Lesson]:
        return lessons_of((typed(one, unpunctuated_style(rng), rng) for one in paragraphs), parser)

    written = treebank_paragraphs(train)
    lessons = lessons_of(written, parser) + unmarked(written * recipe.data.copies)
    if not lessons:
        raise InputError("--train has no run of four words or more with few capitals to learn from")
    made_up = unmarked(made_up_paragraphs(raw.sentences(parser.segmenter), rng))
    torch.manual_seed(recipe.seed)
    task = RunOnTask(
        recipe, RunOnNetwork(config), lessons, made_up, unmarked(treebank_paragraphs(dev))
    )
    task.module.to(options.device)
    Trainer(task, run.checkpoint("run_ons"), recipe.seed, options.max_minutes).run()
    if cluster.is_leader():
        export_run_ons(run, options.out)


def export_run_ons(run: Run, out: Path, name: str | None = None) -> None:
    """All other files stay as they are in `out`, or else in the bundle that the run began from."""
    plan, (base, parser) = run.plan, ground_of_run(run, out, "run-ons")
    config = RunOnRecipe.model_validate(plan.recipe).network
    network = RunOnNetwork(config).eval()
    scores = run.restore("run_ons", network)
    entry = RunOnsEntry(config=config, **plan.provenance.model_dump() | {"dev_scores": scores})
    exported = ExportedNetwork("run_ons", network, {}, network.ranges)
    write_over(base, out, name or plan.name, parser.model_copy(update={"run_ons": entry}), exported)
