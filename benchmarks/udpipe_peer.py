"""UDPipe 1 with its defaults, trained on the same files as ours. It needs `ufal.udpipe`."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ufal import udpipe

from model_core.text.conllu import read_conllu
from model_core.text.document import Sentence
from model_core.text.files import read_lines, writing


def train_udpipe(train: Path, dev: Path, model: Path) -> float:
    """Train the tokenizer, the tagger and the parser to their ends. Return the CPU's minutes."""
    started, error, default = time.process_time(), udpipe.ProcessingError(), udpipe.Trainer.DEFAULT
    weights = udpipe.Trainer.train(
        "morphodita_parsito", _read(train), _read(dev), default, default, default, error
    )
    if error.occurred():
        raise SystemExit(f"UDPipe: {error.message}")
    with writing(model) as file:
        file.write(weights)
    return (time.process_time() - started) / 60


def parse_with_udpipe(model: Path, text: str, by_lines: bool) -> Sequence[Sentence]:
    """With `by_lines`, each line is one sentence."""
    loaded, default = udpipe.Model.load(str(model)), udpipe.Pipeline.DEFAULT
    tokenizer = "tokenizer=presegmented" if by_lines else "tokenizer"
    parsed = udpipe.Pipeline(loaded, tokenizer, default, default, "conllu").process(text)
    return list(read_conllu(parsed.splitlines(keepends=True), "UDPipe's output"))


def _read(path: Path) -> Any:
    reader, sentences = udpipe.InputFormat.newConlluInputFormat(), udpipe.Sentences()
    reader.setText("".join(read_lines(path)))
    while reader.nextSentence(sentence := udpipe.Sentence()):
        sentences.append(sentence)
    return sentences
