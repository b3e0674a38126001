"""Coverage-guided fuzzing of the CoNLL-U reader. It needs `atheris`, and takes libFuzzer's flags.

python -m benchmarks.fuzz_conllu -max_total_time=600
"""

import io
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["model_core"]):
    from model_core.errors import FormatError
    from model_core.text.conllu import read_conllu, write_conllu
    from model_core.text.layout import lay_out

_SAMPLES = Path(__file__).parents[1] / "tests" / "fixtures" / "sentences.conllu"
_EMPTY_NODE = "1\ta\t_\t_\t_\t_\t0\troot\t_\tSpacesAfter=\\s\\n\n1.1\tb\t_\t_\t_\t_\t_\t_\t1:x\t_"


def check(content: bytes) -> None:
    """Text is refused with a `FormatError`, or is written in a form that reads back the same."""
    lines = io.StringIO(content.decode(errors="ignore"), newline="")
    try:
        sentences = lay_out(read_conllu(lines, "file")).sentences
    except FormatError:
        return
    written = "".join(map(write_conllu, sentences))
    again = read_conllu(io.StringIO(written, newline=""), "file")
    assert "".join(map(write_conllu, again)) == written


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as corpus:
        for number, sample in enumerate([*_SAMPLES.read_text("utf-8").split("\n\n"), _EMPTY_NODE]):
            (Path(corpus) / str(number)).write_text(sample, "utf-8")
        atheris.Setup([*sys.argv, "-max_len=1000", corpus], check)
        atheris.Fuzz()
