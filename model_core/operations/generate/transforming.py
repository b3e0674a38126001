"""`transform`: each sentence of a passage with the changes that were asked for."""

from collections.abc import Iterator, Sequence

from model_core.english.meaning.tree import Tree
from model_core.english.transforms.extents import clause_words
from model_core.english.transforms.markup import Markup
from model_core.english.transforms.source import Source, Span
from model_core.english.transforms.transform import Given, Phrase, Transform
from model_core.english.transforms.verb_group import CannotApply
from model_core.errors import InputError
from model_core.networks.parser.architecture import PARSER
from model_core.operations.candidates import faults
from model_core.operations.generate.passages import passage_of
from model_core.operations.generate.quotations import inside_quotations, with_their_speakers
from model_core.operations.generate.schema import (
    GeneratedCandidate,
    GenerateInput,
    Remaining,
    TextEdit,
)
from model_core.operations.generate.unmarking import Unmarked, markdown_of, unmarked
from model_core.operations.inputs import InputReader
from model_core.operations.rewrite import Rewrite
from model_core.operations.transformer import Transformed, Transformer
from model_core.steps import Steps
from model_core.text.document import Notice, Sentence, Word
from model_core.text.edits import edits_between
from model_core.text.markdown import Markdown


def transformed(fields: GenerateInput, reader: InputReader) -> Steps[list[GeneratedCandidate]]:
    """Transform each sentence of a passage, and warn of those that stay or are not verified."""
    transform = fields.transform
    assert transform
    _check(transform)
    markdown = markdown_of(fields, reader)
    sentences = yield from _sentences(fields, markdown, reader)
    given = Given((yield from _agent(transform, reader)), _phrase(transform, markdown, sentences))
    parts = yield from unmarked(fields, markdown, sentences)
    kept = inside_quotations(markdown.plain, sentences) if transform.voice == "active" else set()
    rewrites, edits, remaining, answers = [], list[TextEdit](), list[Remaining](), []
    for index, part in enumerate(parts):
        markup, source = part.markup, part.given
        asked = transform.model_copy(update={"voice": None}) if index in kept else transform
        found = yield from _one(part, asked, given, reader)
        rewrites.append(found.rewrite)
        edits += _edits(source, found.rewrite)
        remaining += _remaining(found, source.sentence, markup)
        answers += [markup.offsets(found.answer)] if found.answer else []
        reader.notices += _notices(found.rewrite, source)
    candidate = yield from passage_of(fields, [part.given for part in parts], rewrites)
    candidate["edits"], candidate["remaining"] = edits, remaining
    for place in answers:
        text = markdown.text[place.start : place.stop]
        candidate["answer"] = {"text": text, "start": place.start, "end": place.stop}
    return [candidate]


def _one(
    part: Unmarked, transform: Transform, given: Given, reader: InputReader
) -> Steps[Transformed]:
    """Transform a sentence without its Markdown, and put that back."""
    transformer = Transformer(reader.context.pipeline, part.plain, transform, given)
    if len(part.plain.sentence.words) > (longest := reader.limits.sequence_length):
        yield None
        found = transformer.passed_over(longest)
    else:
        found = yield from transformer.transformed()
    try:
        return found._replace(rewrite=part.restored(found.rewrite))
    except CannotApply as obstacle:
        found = yield from transformer.refused(obstacle)
        return found._replace(rewrite=part.restored(found.rewrite))


def _check(transform: Transform) -> None:
    if not transform.model_dump(exclude_none=True):
        raise InputError(
            "transform: is empty; set tense, aspect, voice, mood, polarity, ask or speech, "
            'such as {"tense": "past"}'
        )
    if transform.agent is not None and transform.voice != "active":
        raise InputError('transform.agent: needs voice "active" beside it')
    if transform.ask and transform.mood == "statement":
        raise InputError('transform.ask: makes a question; leave out mood "statement"')


def _sentences(
    fields: GenerateInput, markdown: Markdown, reader: InputReader
) -> Steps[list[Sentence]]:
    assert fields.transform
    text = fields.text and markdown.plain
    # One long sentence is no reason to refuse an editor's whole document.
    is_editing = fields.transform.is_editing
    sentences = yield from reader.passage(text, 1, fields.split_sentences, any_length=is_editing)
    if split := [sentence for sentence in sentences if _rejoin_plurals(sentence)]:
        yield reader.context.pipeline[PARSER].work(split)
    if fields.transform.speech:
        sentences = yield from with_their_speakers(sentences, reader)
    if fields.transform.ask and len(sentences) > 1:
        raise InputError(
            f"transform.ask: takes one sentence, and text has {len(sentences)}; send them as "
            "inputs, or set split_sentences to false"
        )
    return sentences


def _rejoin_plurals(sentence: Sentence) -> bool:
    """The segmenter, which has learned "thats", may take the "s" of "boys" for "is"."""
    words = sentence.words[:1]
    for word in sentence.words[1:]:
        stem = words[-1]
        has_subject = any(
            w.upos in ("NOUN", "PROPN", "PRON") for w in words[:-1]
        )  # unlike "lets go"
        takes_s = stem.upos in ("NOUN", "PROPN") or (stem.upos == "VERB" and has_subject)
        if word.form == "s" and word.start == stem.end and takes_s:
            words[-1] = Word(stem.form + word.form, start=stem.start, end=word.end)
        else:
            words.append(word)
    has_changed, sentence.words = len(words) < len(sentence.words), words
    return has_changed


def _agent(transform: Transform, reader: InputReader) -> Steps[Tree | None]:
    """It is parsed as the subject of a sentence, since that is what it will be."""
    if transform.agent is None:
        return None
    if not any(map(str.isalnum, transform.agent)):
        raise InputError('transform.agent: has no word; give a noun phrase, such as "we"')
    text = " ".join(transform.agent.split())
    sentence = yield from reader.sentence(f"{text} did it", "transform.agent")
    tree = Tree.of(sentence)
    source = Source(text, sentence)
    tree.nodes = tree.nodes[:-2]
    head, *others = (node for node in tree.nodes if node.head not in tree.nodes)
    head.head = None
    for index, node in enumerate(tree.nodes):
        node.head = head if node in others else node.head
        node.origin, node.gap = None, source.gap_before(index) if index else None
    return tree


def _phrase(
    transform: Transform, markdown: Markdown, sentences: Sequence[Sentence]
) -> frozenset[int]:
    """The words that `ask` points at."""
    if not isinstance(phrase := transform.ask, Phrase):
        return frozenset()
    if not phrase.start < phrase.end <= len(markdown.text):
        raise InputError(
            f"transform.ask: needs start < end <= {len(markdown.text)}, the text's length"
        )
    place = markdown.in_plain(phrase.start, phrase.end)
    covered = Source(markdown.plain, sentences[0]).covered(Span(place.start, place.stop))
    if not covered:
        raise InputError("transform.ask: covers no word; give the offsets of a phrase")
    return frozenset(covered)


def _remaining(found: Transformed, sentence: Sentence, markup: Markup) -> Iterator[Remaining]:
    tree = Tree.of(sentence)
    for verb, reason in sorted(found.left, key=lambda left: left.verb or 0):
        place = markup.extent if verb is None else markup.offsets(clause_words(tree, verb))
        yield {"start": place.start, "end": place.stop, "reason": reason}


def _edits(source: Source, rewrite: Rewrite) -> Iterator[TextEdit]:
    offset = source.sentence.start
    for start, end, text in edits_between(source.typed, rewrite.typed.text):
        yield {"start": offset + start, "end": offset + end, "text": text}


def _notices(one: Rewrite, source: Source) -> Iterator[Notice]:
    where = f"the sentence at offset {source.sentence.start}"
    if one.obstacle:
        yield Notice("not_applicable", f"{where} stays as it was, since {one.obstacle}")
    elif not one.is_verified:
        cause = faults(one.sentence, one.target, one.misfits, one.comparison)
        yield Notice("unverified", f"the rewrite of {where} {cause or one.judgement.reason}")
