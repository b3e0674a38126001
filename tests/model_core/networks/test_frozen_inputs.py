"""What released networks read. A change here needs a new format, not a new digest."""

import hashlib
import json

from model_core.bundle.reader import ENGLISH, Bundle
from model_core.english import frozen_words
from model_core.english.meaning.frame import Frame
from model_core.english.meaning.tree import Tree
from model_core.networks.parser.architecture import PARSER
from model_core.networks.parser.segmenter.features import PieceReader
from model_core.networks.parser.segmenter.tokenizer import TokenizerRules
from model_core.networks.realizer.architecture import REALIZER
from model_core.networks.realizer.content import ContentReader
from tests.support import gold_sentences, gold_texts


def digest(value):
    text = json.dumps(
        value,
        sort_keys=True,
        default=lambda v: sorted(v) if isinstance(v, frozenset) else v.tolist(),
    )
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def test_the_frozen_word_lists_are_as_released():
    lists = {name: value for name, value in vars(frozen_words).items() if name.isupper()}
    assert digest(lists) == "852ff180f645"


def test_the_realizer_reads_trees_as_released(english):
    reader = ContentReader(english[REALIZER].vocabulary)
    frames = [Frame(Tree.of(sentence)) for sentence in gold_sentences()]
    assert digest([reader.read(frame, frame.items)[1:] for frame in frames]) == "77e1b3299a31"


def test_the_segmenter_and_the_parser_read_text_as_released(english):
    text = " ".join([*gold_texts(), "“Café’s” e-mail\u00ad: a,b,c 😀 www.a.com/b?c=1 U.S. 3.5%"])
    reader = PieceReader(Bundle(ENGLISH).load("segmenter/tokenizer.json", TokenizerRules), 16384)
    rows = [english[PARSER].vocabulary.feature_row(form, 16384).hex() for form in text.split()]
    paragraphs = reader.paragraphs(text, 2048)
    pieces = [[p.features, p.starts, p.ends, p.spaced, p.parted] for p in paragraphs]
    assert digest([pieces, rows]) == "42de8f5c5716"
