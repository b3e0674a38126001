"""The shipped part of `en-accurate`."""

import subprocess

import pytest

from model_core.bundle.pipeline import Pipeline
from model_core.bundle.published import FILES
from model_core.bundle.reader import ACCURATE_NAME, ENGLISH, Bundle
from model_core.bundle.trained_part import ACCURATE, TrainedPart
from model_core.networks.parser.vocabulary import ParserVocabulary
from model_core.runtime.onnx_backend import OnnxBackend
from tests.support import SYNTAGMA, TREEBANK
from training.parser.evaluation import evaluate_parser


def test_it_pins_its_encoder_and_fits_the_english_bundle():
    part, english = TrainedPart.read(ACCURATE), Bundle(ENGLISH)
    assert (len(part.origin.revision), set(part.origin.files)) == (40, set(FILES))
    manifest, files = part.in_place_of(english, ACCURATE_NAME, {})
    assert {file.split("/")[0] for file in files} == set(manifest.graphs)
    assert manifest.parser.entities is manifest.parser.run_ons is None
    # The lemma tables, the writer and the realizer are English's, and go by its tags.
    own = ParserVocabulary.model_validate_json(files["parser/vocabulary.json"])
    theirs = english.load("parser/vocabulary.json", ParserVocabulary)
    assert (own.analyses, own.relations) == (theirs.analyses, theirs.relations)


@pytest.mark.slow
def test_a_real_pull_parses_well(tmp_path):
    """Downloads 500 MB, unless Hugging Face's cache has them."""
    subprocess.run([SYNTAGMA, "pull", "accurate", "--to", tmp_path], check=True)
    pipeline = Pipeline(Bundle(tmp_path / ACCURATE_NAME), OnnxBackend())
    assert evaluate_parser(pipeline, TREEBANK)["raw_text"]["LAS"] > 93
