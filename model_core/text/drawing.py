"""A dependency tree as SVG. It has no ids or styles, so a page may hold many under a strict CSP."""

import re
import unicodedata
from dataclasses import dataclass
from html import escape
from math import ceil

from model_core.text.document import BLANK, Sentence, Word

# In pixels.
_WORD_SIZE, _SMALL_SIZE = 16, 11
_MARGIN, _WORD_GAP, _LEG_GAP, _LEVEL_HEIGHT, _CORNER = 8, 18, 8, 22, 6
# Baselines and the lower edge, measured from the arcs' feet.
_FORM_LINE, _UPOS_LINE, _XPOS_LINE, _BOTTOM = 19, 37, 52, 60

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(slots=True, eq=False)
class _Arc:
    """Words count from 0. The root's arrow is an arc whose head is its dependent."""

    head: int
    dependent: int
    label: str
    level: int = 0

    @property
    def left(self) -> int:
        return min(self.head, self.dependent)

    @property
    def right(self) -> int:
        return max(self.head, self.dependent)


def draw_tree(sentence: Sentence) -> str:
    """Everything is drawn in `currentColor`, on no background."""
    words = sentence.words
    arcs = _stack_arcs(words)
    legs = _order_legs(arcs, len(words))
    centres, width = _place_words(words, arcs, legs)
    floor = _MARGIN + _SMALL_SIZE + _LEVEL_HEIGHT * max((arc.level for arc in arcs), default=0)
    height = floor + _BOTTOM

    def foot(word: int, arc: _Arc) -> int:
        return centres[word] - _reach(legs[word]) + _LEG_GAP * legs[word].index(arc)

    lines, arrowheads, labels = [], [], []
    for arc in arcs:
        tail, tip = foot(arc.head, arc), foot(arc.dependent, arc)
        top = floor - _LEVEL_HEIGHT * arc.level
        lines.append(_line(tail, tip, top, floor))
        arrowheads.append(f"M{tip} {floor}l-3.5-7h7z")
        label_centre = tip if tail == tip else _gap_centre(_label_gap(arc), centres, legs)
        labels.append(_text(label_centre, top - 4, arc.label))

    def row(texts: list[str], line: int) -> str:
        return "".join(_text(x, floor + line, text) for x, text in zip(centres, texts, strict=True))

    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" role="img" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" fill="currentColor" font-family="sans-serif" '
        f'font-size="{_SMALL_SIZE}" text-anchor="middle">'
        f"<title>Dependency tree of: {_escape(' '.join(sentence.forms))}</title>"
        f'<path d="{"".join(lines)}" fill="none" stroke="currentColor" opacity=".6"/>'
        f'<path d="{"".join(arrowheads)}" opacity=".8"/>'
        f"<g>{''.join(labels)}</g>"
        f'<g font-size="{_WORD_SIZE}">{row(sentence.forms, _FORM_LINE)}</g>'
        f'<g font-weight="bold">{row([_shown(w.upos) for w in words], _UPOS_LINE)}</g>'
        f'<g opacity=".75">{row([_shown(w.xpos) for w in words], _XPOS_LINE)}</g>'
        "</svg>"
    )


def _stack_arcs(words: list[Word]) -> list[_Arc]:
    """Shortest first, each arc goes above all that share a gap with it, nested or crossing."""
    arcs = [
        _Arc(word.head - 1 if word.head else index, index, _shown(word.deprel))
        for index, word in enumerate(words)
        if word.head is not None
    ]
    skyline = [0] * len(words)
    for arc in sorted(arcs, key=lambda arc: arc.right - arc.left):
        arc.level = 1 + max(skyline[arc.left : arc.right], default=0)
        skyline[arc.left : arc.right] = [arc.level] * (arc.right - arc.left)
    for arc in arcs:
        if arc.head == arc.dependent:
            arc.level = 1 + max(skyline)
    return arcs


def _order_legs(arcs: list[_Arc], count: int) -> list[list[_Arc]]:
    """The arcs that end on each word, from left to right: the highest stand in the middle."""
    leftward: list[list[_Arc]] = [[] for _ in range(count)]
    rightward: list[list[_Arc]] = [[] for _ in range(count)]
    for arc in sorted(arcs, key=lambda arc: arc.level):
        leftward[arc.right].append(arc)
        if arc.left != arc.right:
            rightward[arc.left].append(arc)
    return [left + right[::-1] for left, right in zip(leftward, rightward, strict=True)]


def _reach(legs: list[_Arc]) -> int:
    """How far a word's outermost legs stand from its centre."""
    return _LEG_GAP * max(len(legs) - 1, 0) // 2


def _label_gap(arc: _Arc) -> int:
    """A label stands in the gap beside its arrow, where no leg can cross it."""
    return arc.dependent if arc.dependent < arc.head else arc.dependent - 1


def _gap_centre(gap: int, centres: list[int], legs: list[list[_Arc]]) -> int:
    return (centres[gap] + _reach(legs[gap]) + centres[gap + 1] - _reach(legs[gap + 1])) // 2


def _place_words(
    words: list[Word], arcs: list[_Arc], legs: list[list[_Arc]]
) -> tuple[list[int], int]:
    """Return the words' centres, and the width of the whole."""
    half_widths = [
        max(_width(w.form, _WORD_SIZE), _width(w.upos, _SMALL_SIZE), _width(w.xpos, _SMALL_SIZE))
        // 2
        for w in words
    ]
    label_widths = [0] * len(words)
    for arc in arcs:
        needed = _width(arc.label, _SMALL_SIZE)
        if arc.head == arc.dependent:
            half_widths[arc.head] = max(half_widths[arc.head], needed // 2 + _reach(legs[arc.head]))
        else:
            label_widths[_label_gap(arc)] = max(label_widths[_label_gap(arc)], needed)
    centres: list[int] = []
    word_edge = leg_edge = _MARGIN
    for half_width, own_legs, label_width in zip(half_widths, legs, label_widths, strict=True):
        reach = _reach(own_legs)
        centres.append(centre := max(word_edge + half_width, leg_edge + reach))
        word_edge = centre + max(half_width, reach) + _WORD_GAP
        leg_edge = centre + reach + label_width + 2 * _CORNER
    return centres, max(word_edge - _WORD_GAP, _MARGIN) + _MARGIN


def _line(tail: int, tip: int, top: int, floor: int) -> str:
    end = floor - 7  # the arrowhead's base
    if tail == tip:
        return f"M{tip} {top}V{end}"
    turn = _CORNER if tail < tip else -_CORNER
    return (
        f"M{tail} {floor}V{top + _CORNER}q0-{_CORNER} {turn}-{_CORNER}"
        f"H{tip - turn}q{turn} 0 {turn} {_CORNER}V{end}"
    )


def _width(text: str, font_size: int) -> int:
    """A generous estimate, since the viewer picks the font."""
    return ceil(font_size * sum(map(_ems, text)))


def _ems(character: str) -> float:
    if character.isascii() and character.isprintable():
        if character in "mwMW@%":
            return 1.05
        if character in "fijlrtI.,:;'!|()[]-/ ":
            return 0.42
        return 0.64 if character.islower() or character.isdigit() else 0.84
    category = unicodedata.category(character)
    if category in ("Mn", "Me", "Cf"):
        return 0
    if category == "So":
        return 1.4  # emoji
    return 0.8 if category == "Ll" and character < "\u0590" else 1.05


def _shown(column: str) -> str:
    return "" if column == BLANK else column


def _text(x: int, y: int, text: str) -> str:
    return f'<text x="{x}" y="{y}">{_escape(text)}</text>' if text else ""


def _escape(text: str) -> str:
    # XML parsers read a bare carriage return as a line feed.
    return escape(_NOT_IN_XML.sub("\ufffd", text), quote=False).replace("\r", "&#13;")
