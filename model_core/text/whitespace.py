"""What parts words and paragraphs. A chunk is a run of text between whitespace."""

import re

# Control characters, byte-order marks and zero-width spaces part words as whitespace does.
_BLANK = r"\s\x00-\x1f\x7f-\x9f\ufeff\u200b"
# These stay inside a word, but make none on their own.
_INVISIBLE = r"\u00ad\u200c-\u200f\u202a-\u202e\u2060\u2066-\u2069"
CHUNK = re.compile(f"[^{_BLANK}{_INVISIBLE}][^{_BLANK}]*")
_LINE_BREAK = re.compile(r"\r\n|[\n\r\v\x85\u2028]")


def count_chunks(text: str) -> int:
    """Count the runs between whitespace, which is a quick lower bound on words."""
    return sum(1 for _ in CHUNK.finditer(text))


def is_blank(text: str) -> bool:
    return not CHUNK.search(text)


def ends_paragraph(whitespace: str) -> bool:
    """A blank line ends a paragraph; one line break may be a hard wrap."""
    return len(_LINE_BREAK.findall(whitespace)) > 1 or "\u2029" in whitespace or "\f" in whitespace
