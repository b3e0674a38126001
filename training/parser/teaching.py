"""A teacher's soft targets for raw sentences, kept on disk since they are costly to compute."""

import hashlib
import json
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file

from model_core.bundle.pipeline import Pipeline
from model_core.errors import InputError
from model_core.networks.parser.architecture import PARSER
from model_core.networks.parser.parser import Parser
from model_core.networks.parser.vocabulary import UNKNOWN, ParserVocabulary
from model_core.text.document import Sentence
from model_core.text.files import replacing
from model_core.trees.kernels import MARGINALS
from model_core.trees.scores import Floats
from training.console import progress_bar
from training.parser.examples import Choices, ParserExample

# By name, the rows of all a lesson's sentences one after another, in the teacher's ids.
Lesson = dict[str, NDArray[Any]]
_SENTENCES_PER_LESSON = 500
_CHOICES_KEPT = 4


def taught_examples(
    sentences: Sequence[Sentence],
    teacher: Pipeline,
    student: ParserVocabulary,
    folder: Path,
    threads: int,
) -> list[ParserExample]:
    """Label `sentences`. A lesson's file is named by its teacher and words, for reuse."""
    theirs = teacher[PARSER].vocabulary
    analysis_ids = _translation(theirs.analyses, student.analyses)
    relation_ids = _translation(theirs.relations, student.relations)
    if min((analysis_ids >= 0).mean(), (relation_ids >= 0).mean()) < 0.5:
        raise InputError(
            f"--teacher {teacher.label}: most of its tags or relations are not the treebank's; "
            "train the teacher on the same treebank"
        )
    folder.mkdir(parents=True, exist_ok=True)
    # A lesson of like lengths fills the teacher's batches.
    sentences = sorted(sentences, key=lambda sentence: sentence.length)

    def examples_of(start: int) -> list[ParserExample]:
        part = sentences[start : start + _SENTENCES_PER_LESSON]
        lesson, examples, word, cell = _stored_lesson(part, teacher, folder), [], 0, 0
        analyses = _translated(lesson["analyses"], lesson["analysis_weights"], analysis_ids)
        relations = _translated(lesson["relations"], lesson["relation_weights"], relation_ids)
        for sentence in part:
            size = sentence.length
            rows, cells = slice(word, word + size), slice(cell, cell + size * (size + 1))
            example = ParserExample(
                sentence.forms,
                np.full(size, UNKNOWN),
                Choices(analyses.ids[rows], analyses.weights[rows]),
                lesson["heads"][rows].astype(np.int64),
                Choices(relations.ids[rows], relations.weights[rows]),
                lesson["arcs"][cells].reshape(size, size + 1),
            )
            examples.append(example)
            word, cell = rows.stop, cells.stop
        return examples

    starts, pool = range(0, len(sentences), _SENTENCES_PER_LESSON), ThreadPoolExecutor(threads)
    try:
        with progress_bar() as bar:
            parts = bar.track(pool.map(examples_of, starts), len(starts), description="teacher")
            return [example for part in parts for example in part]
    finally:
        pool.shutdown(cancel_futures=True)


def _stored_lesson(sentences: Sequence[Sentence], teacher: Pipeline, folder: Path) -> Lesson:
    key = json.dumps([teacher.manifest.version, *(sentence.forms for sentence in sentences)])
    path = folder / f"{hashlib.sha256(key.encode()).hexdigest()[:16]}.safetensors"
    if not path.exists():
        with replacing(path) as scratch:
            save_file(_lesson(sentences, teacher[PARSER]), scratch)
    try:
        return load_file(path)
    except SafetensorError as error:
        raise InputError(f"{path}: damaged: {error}; remove it, and it is made again") from error


def _lesson(sentences: Sequence[Sentence], teacher: Parser) -> Lesson:
    found: dict[int, Lesson] = {}
    for batch in teacher.batches(sentences):
        scores = teacher.score(batch.inputs, teacher.decoder)
        wanted = scores.analyses, scores.arcs, scores.heads, scores.relations
        analyses, arcs, heads, relations = map(teacher.network.to_numpy, wanted)
        _, marginals = MARGINALS[teacher.decoder](arcs, batch.inputs.lengths - 1)
        for row, sentence in enumerate(batch.sentences):
            size = sentence.length + 1
            likely_analyses = _likeliest(analyses[row, 1:size])
            likely_relations = _likeliest(relations[row, 1:size])
            found[id(sentence)] = {
                "analyses": likely_analyses.ids,
                "analysis_weights": likely_analyses.weights,
                "heads": heads[row, 1:size].astype(np.int32),
                "arcs": marginals[row, 1:size, :size].astype(np.float16).ravel(),
                "relations": likely_relations.ids,
                "relation_weights": likely_relations.weights,
            }
    ordered = [found[id(sentence)] for sentence in sentences]
    return {name: np.concatenate([arrays[name] for arrays in ordered]) for name in ordered[0]}


def _likeliest(scores: Floats) -> Choices:
    """The softmax over each word's best few classes: [n, classes] → [n, k]."""
    ids = np.argsort(-scores)[:, :_CHOICES_KEPT]
    best = np.take_along_axis(scores, ids, 1)
    weights = np.exp(best - best[:, :1])
    return Choices(ids.astype(np.int16), (weights / weights.sum(1, keepdims=True)).astype("f2"))


def _translation(theirs: Sequence[object], ours: Sequence[object]) -> NDArray[np.int16]:
    """Our id for each of theirs, or -1."""
    ids = {value: index for index, value in enumerate(ours)}
    return np.array([ids.get(value, -1) for value in theirs], np.int16)


def _translated(ids: NDArray[np.int16], weights: Floats, ours: NDArray[np.int16]) -> Choices:
    return Choices(ours[ids].clip(min=0), weights * (ours[ids] >= 0))
