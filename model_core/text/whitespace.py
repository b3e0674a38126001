"""What parts words and paragraphs. A chunk is a run of text between whitespace."""

import re
from collections.abc import Iterator

# Control characters, byte-order marks and zero-width spaces part words as whitespace does.
_BLANK = r"\s\x00-\x1f\x7f-\x9f\ufeff\u200b"
# These stay inside a word, but make none on their own.
_INVISIBLE = r"\u00ad\u200c-\u200f\u202a-\u202e\u2060\u2066-\u2069"
CHUNK = re.compile(f"[^{_BLANK}{_INVISIBLE}][^{_BLANK}]*")
BLANKS = re.compile(f"[{_BLANK}]+")
BYTE_ORDER_MARK = "\ufeff"
# The inside of a character class.
LINE_BREAKS = r"\n\r\v\x85\u2028"
_LINE_BREAK = re.compile(rf"\r\n|[{LINE_BREAKS}]")
_GAP_FROM_A_BREAK = re.compile(rf"[\n\r\v\f\x85\u2028\u2029][{_BLANK}{_INVISIBLE}]*")


def count_chunks(text: str, limit: int) -> int:
    """Count the runs between whitespace, a quick lower bound on words, to just past `limit`."""
    return CHUNK.subn("", text, limit + 1)[1]


def is_blank(text: str) -> bool:
    return not CHUNK.search(text)


def ends_paragraph(whitespace: str) -> bool:
    """A blank line ends a paragraph; one line break may be a hard wrap."""
    return len(_LINE_BREAK.findall(whitespace)) > 1 or "\u2029" in whitespace or "\f" in whitespace


def paragraph_spans(text: str) -> Iterator[tuple[int, int]]:
    """Yield the start and end of each paragraph. Some may be blank."""
    start = 0
    for gap in _GAP_FROM_A_BREAK.finditer(text):
        if ends_paragraph(gap[0]):
            yield start, gap.start()
            start = gap.end()
    yield start, len(text)
