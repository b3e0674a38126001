"""ONNX Runtime against torch, on the shipped weights."""

import random
import sys
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest
import torch

from model_core.bundle.pipeline import Pipeline
from model_core.bundle.reader import ENGLISH, Bundle
from model_core.english.meaning.frame import Frame
from model_core.english.meaning.tree import Tree
from model_core.networks.parser.architecture import PARSER
from model_core.networks.realizer.architecture import REALIZER
from model_core.networks.savae.architecture import SAVAE
from model_core.networks.writer.architecture import WRITER
from model_core.networks.writer.source_words import Keeping
from model_core.networks.writer.tokens import own_tags, plain_tokens
from model_core.networks.writer.writer import Rules
from model_core.runtime.onnx_backend import OnnxBackend
from model_core.runtime.torch_backend import TorchBackend, TorchNetwork, checked_kernel
from model_core.steps import finish
from model_core.text.pos_sequence import Slot
from model_core.trees import eisner_torch
from tests.support import FIXTURES, gold_sentences, gold_texts, inputs_of

LEAST_AGREEMENT = 0.995


@pytest.fixture(scope="module", params=["cpu", pytest.param("cuda", marks=pytest.mark.cuda)])
def device(request):
    return request.param


@pytest.fixture(scope="module")
def in_torch(device):
    return Pipeline(Bundle(ENGLISH), TorchBackend(device))


def varied_sentences(count):
    """Real sentences, joined and with a few words swapped, which brings scores close to ties."""
    rng, sentences = random.Random(0), [sentence.forms for sentence in gold_sentences()]
    words = [form for forms in sentences for form in forms]
    joined = (
        [form for forms in rng.sample(sentences, rng.choice([1, 1, 2, 5])) for form in forms]
        for _ in range(count)
    )
    return [[rng.choice(words) if rng.random() < 0.15 else f for f in forms] for forms in joined]


def test_words_tags_and_heads_agree(english, in_torch):
    text = "\n\n".join([" ".join(gold_texts()), *map(" ".join, varied_sentences(100))])
    ours, theirs = (
        {(w.start, w.end): w for s in pipeline[PARSER].parse_text(text).sentences for w in s.words}
        for pipeline in (english, in_torch)
    )
    assert len(ours) > 1500
    for column in ("upos", "xpos", "head", "deprel"):
        same = [
            getattr(w, column) == getattr(theirs.get(at), column, None) for at, w in ours.items()
        ]
        assert np.mean(same) >= LEAST_AGREEMENT, column


def test_half_precision_agrees_with_full(monkeypatch):
    monkeypatch.setattr(torch.backends.mkldnn, "enabled", False)  # its LSTM has no float16
    full, half = (
        [w for s in pipeline[PARSER].parse_text(" ".join(gold_texts())).sentences for w in s.words]
        for pipeline in (Pipeline(Bundle(ENGLISH), TorchBackend("cpu", h), PARSER) for h in (0, 1))
    )
    assert np.mean([a == b for a, b in zip(full, half, strict=True)]) >= LEAST_AGREEMENT


def test_the_writer_never_multiplies_in_float16():
    """T5's states overflow there."""
    bundle = Bundle(FIXTURES / "format-4" / "writer")
    writers = (Pipeline(bundle, TorchBackend("cpu", h), WRITER)[WRITER] for h in (False, True))
    full, half = (finish(w.content(plain_tokens(gold_sentences()[0].words))) for w in writers)
    assert (full.mean == half.mean).all()


def test_inputs_go_to_the_weights_whichever_device_the_name_means():
    network = TorchNetwork(torch.nn.Linear(2, 1, device="meta"), "cpu")
    network._module.same = lambda inputs: (inputs,)
    assert network.run("same", np.zeros(2))[0].is_meta


@pytest.mark.cuda
def test_another_thread_parses_on_the_gpu_that_was_chosen():
    with torch.cuda.device(last := torch.cuda.device_count() - 1):
        parser = Pipeline(Bundle(ENGLISH), TorchBackend("cuda"), only=PARSER)[PARSER]
    with ThreadPoolExecutor(1) as pool:
        scores = pool.submit(
            parser.score, inputs_of(parser, gold_sentences()[0]), "eisner"
        ).result()
    assert {tensor.device.index for tensor in scores} == {last}


def test_nothing_goes_to_the_host_between_features_and_labels():
    """The meta device has shapes and no values, so reading one there raises an error."""
    parser = Pipeline(Bundle(ENGLISH), TorchBackend("meta"), only=PARSER)[PARSER]
    scores = parser.score(inputs_of(parser, gold_sentences()[0]), "eisner")
    assert all(tensor.is_meta for tensor in scores)
    with pytest.raises(NotImplementedError):
        parser.score(inputs_of(parser, gold_sentences()[0]), "mst")


@pytest.mark.parametrize(
    ("decode", "warning"),
    [
        (None, "ModuleNotFoundError"),
        (lambda s, lengths: eisner_torch.best_projective_trees(-s, lengths), "trees are wrong"),
        (lambda s, lengths: eisner_torch.best_projective_trees(s, lengths), ""),
    ],
)
def test_without_a_working_kernel_torch_decodes(monkeypatch, caplog, decode, warning):
    kernel = SimpleNamespace(TILE=4, best_projective_trees=decode) if decode else None
    monkeypatch.setitem(sys.modules, "model_core.trees.eisner_triton", kernel)
    chosen = checked_kernel.__wrapped__("cpu")
    assert chosen is (eisner_torch.best_projective_trees if warning else decode)
    assert warning in caplog.text
    assert bool(warning) == bool(caplog.text)


@pytest.mark.cuda
def test_a_gpu_decodes_with_the_kernel():
    assert checked_kernel("cuda").__module__ == "model_core.trees.eisner_triton"


def test_the_writer_agrees(english, in_torch):
    def written(writer, words):
        z, s = finish(writer.content(plain_tokens(words))), finish(writer.syntax(own_tags(words)))
        best = finish(writer.write(z, s, Rules(3, writer.source_words(words, Keeping()))))[0]
        return best.tokens, finish(writer.log_probs(z, s, plain_tokens(words)))

    same, gaps = [], []
    for text in gold_texts():
        words = english[PARSER].parse_text(text, False).sentences[0].words
        ours, theirs = (written(pipeline[WRITER], words) for pipeline in (english, in_torch))
        same.append(ours[0] == theirs[0])
        gaps += abs(ours[1] - theirs[1]).tolist()
    assert np.mean(same) >= 0.9
    assert np.mean(gaps) < 0.02


def test_the_savae_agrees(device):
    bundle = Bundle(FIXTURES / "format-3" / "tiny")
    in_onnx, in_torch = Pipeline(bundle, OnnxBackend()), Pipeline(bundle, TorchBackend(device))

    def greedy(pipeline, forms):
        z, s = pipeline[SAVAE].encode_text(forms)
        tags = finish(pipeline[SAVAE].decode_tags(s.mean, 1))[0].tokens
        from_tags = pipeline[SAVAE].encode_tags(tags)
        return [*tags, *finish(pipeline[SAVAE].decode_text(z.mean, from_tags.mean, 1))[0].tokens]

    same = total = 0
    for forms in varied_sentences(80):
        ours, theirs = greedy(in_onnx, forms[:12]), greedy(in_torch, forms[:12])
        same += sum(a == b for a, b in zip(ours, theirs, strict=False))
        total += max(len(ours), len(theirs))
    assert same / total >= LEAST_AGREEMENT


def test_realizations_agree(english, in_torch):
    for sentence in gold_sentences():
        frame, target = Frame(Tree.of(sentence)), [Slot(word.upos) for word in sentence.words]
        ours, theirs = (finish(p[REALIZER].write(frame, target, 4))[0] for p in (english, in_torch))
        assert [word.form for word in ours.words] == [word.form for word in theirs.words]
        assert ours.log_prob == pytest.approx(theirs.log_prob, abs=0.01)
