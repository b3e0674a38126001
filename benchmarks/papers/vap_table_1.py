"""The VAP paper's table 1 on a tenth of EWT's trees, and our own recipe beside it.

python -m benchmarks.papers.vap_table_1 DATA RUNS

It needs `gensim`. RUNS keeps checkpoints and results.
"""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from statistics import fmean, stdev
from typing import Annotated, Any

import torch
import typer

from benchmarks.kept import Figures, kept
from benchmarks.papers.few_trees import FewTrees, new_network, recipe
from benchmarks.papers.vap_baselines import (
    NO_AUTOENCODER,
    MarginObjective,
    self_labelled,
    without_noise,
)
from benchmarks.report import machine, print_table
from model_core.text.document import Sentence
from training.parser.self_training import SelfTrainingTask
from training.parser.task import ParserTask, build_vocabulary

# With the other sentences labelled, an epoch is ten times as long.
_LONG_EPOCHS = {"epochs": 5}
# An epoch takes a fresh part of the raw text, so that the trees are seen about as often as alone.
_WITH_RAW: dict[str, dict[str, Any]] = {
    "data": {"unlabeled_ratio": 2.0},
    "schedule": {"epochs": 20},
}
# To find out which term does harm. The second pair of weights is that of our other recipes.
_LIGHT_KL, _LIGHT = {"kl_weight": 0.001}, {"kl_weight": 0.0005, "reconstruction_weight": 0.05}


def _baseline(
    setting: FewTrees, seed: int, margin: bool, more: Sequence[Sentence] = ()
) -> ParserTask:
    changes = {"objective": NO_AUTOENCODER, "schedule": _LONG_EPOCHS if more else {}}
    chosen, train = recipe("paper", seed, changes), [*setting.train, *more]
    vocabulary = build_vocabulary(train, [], setting.skip_gram.words, chosen.data.min_word_count)
    network = without_noise(new_network(chosen, vocabulary, setting.skip_gram))
    corpora = setting.corpora()._replace(train=train)
    task = ParserTask(chosen, network, vocabulary, "eisner", corpora)
    if margin:
        task.module = MarginObjective(network, chosen.objective, "eisner")
    return task


def _self_training(setting: FewTrees, seed: int) -> ParserTask:
    setting.fit(first := _baseline(setting, seed, True), "nmp", seed)
    return _baseline(setting, seed, True, self_labelled(first, setting.others))


def _vap(
    setting: FewTrees, seed: int, with_raw: bool, weights: dict[str, float] | None = None
) -> ParserTask:
    chosen = recipe("paper", seed, {"objective": weights or {}, **(_WITH_RAW if with_raw else {})})
    raw, vectors = setting.others if with_raw else [], setting.skip_gram
    vocabulary = build_vocabulary(setting.train, raw, vectors.words, chosen.data.min_word_count)
    network = new_network(chosen, vocabulary, vectors)
    return ParserTask(chosen, network, vocabulary, "eisner", setting.corpora(raw))


def _default(setting: FewTrees, seed: int, with_vectors: bool) -> ParserTask:
    vectors = setting.own_vectors if with_vectors else None
    size, words = (vectors.matrix.shape[1], vectors.words) if vectors else (0, [])
    chosen = recipe("default", seed, {"network": {"vectors_beside_words": size}})
    vocabulary = build_vocabulary(setting.train, [], words, chosen.data.min_word_count)
    network = new_network(chosen, vocabulary, vectors)
    return ParserTask(chosen, network, vocabulary, "eisner", setting.corpora())


def _mean_teacher(setting: FewTrees, seed: int) -> ParserTask:
    setting.fit(first := _default(setting, seed, True), "vectors", seed)
    return SelfTrainingTask(recipe("default", seed), first, setting.corpora(setting.untagged))


# Each with the paper's UAS, on the Wall Street Journal.
MODELS: dict[str, tuple[Callable[[FewTrees, int], ParserTask], float | None]] = {
    "nmp": (partial(_baseline, margin=True), 89.64),
    "ntp": (partial(_baseline, margin=False), 89.63),
    "self-training": (_self_training, 87.81),
    "vap-l": (partial(_vap, with_raw=False), 89.37),
    "vap-lu": (partial(_vap, with_raw=True), 89.49),
    "light-kl": (partial(_vap, with_raw=False, weights=_LIGHT_KL), None),
    "light-l": (partial(_vap, with_raw=False, weights=_LIGHT), None),
    "light-lu": (partial(_vap, with_raw=True, weights=_LIGHT), None),
    "default": (partial(_default, with_vectors=False), None),
    "vectors": (partial(_default, with_vectors=True), None),
    "mean-teacher": (_mean_teacher, None),
}


def main(
    data: Path,
    runs: Path,
    models: Annotated[str, typer.Option(help="Separated by commas.")] = ",".join(MODELS),
    seeds: int = 3,
) -> None:
    torch.set_flush_denormal(True)
    setting, rows = FewTrees(data, runs), []

    def measure(name: str, seed: int) -> Figures:
        return setting.fit(MODELS[name][0](setting, seed), name, seed)

    for name in models.split(","):
        results = [
            kept(runs, f"{name}.{seed}", partial(measure, name, seed))
            for seed in range(1, seeds + 1)
        ]
        columns = ([result[key] for result in results] for key in results[0])
        cells = (f"{fmean(c):.2f} ± {stdev(c) if seeds > 1 else 0:.2f}" for c in columns)
        rows.append([name, MODELS[name][1] or "", *cells])
    print(machine())
    print_table(["model", "paper's UAS", *results[0]], rows)


if __name__ == "__main__":
    typer.run(main)
