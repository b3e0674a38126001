"""The fields of one input on each route. The descriptions end up in the OpenAPI schema."""

from itertools import islice
from typing import Annotated, ClassVar, Literal

from pydantic import BaseModel, ConfigDict, Field, model_validator

from model_core.parser.config import Decoder
from model_core.parser.parser import Column
from model_core.rewriting.transform import Transform
from model_core.savae.writer import Sampling, Space

MAX_SPANS = 1024
MAX_SEED = 2**53 - 1  # the largest that JavaScript keeps exactly
# No object has this many fields.
_MOST_FIELDS = 16
# Lists stop at their first fault, since a million faults would take seconds to describe.
Strings = Annotated[list[str], Field(fail_fast=True)]
Format = Literal["json", "conllu", "spacy", "svg"]
Text = Annotated[str | None, Field(description="One sentence.")]
Pos = Annotated[
    str | Strings | None,
    Field(description="Penn or Universal tags; `_` is any word, and `by/IN` pins one."),
]
Count = Annotated[int, Field(ge=1, description="Return up to this many candidates.")]
Seed = Annotated[int | None, Field(ge=0, le=MAX_SEED, description="Repeats a sampled reply.")]
Content = Literal["free", "keep"]
_CONTENT = "`keep` says the same with the same content words. `free` decodes from z, and drifts."


class Fields(BaseModel):
    """Nothing is coerced, and an unknown field is an error."""

    model_config = ConfigDict(extra="forbid", strict=True)

    @model_validator(mode="before")
    @classmethod
    def _few_unknown_fields(cls, values: object) -> object:
        """Naming one unknown field is enough, and describing thousands would take seconds."""
        if isinstance(values, dict):
            if len(values) > _MOST_FIELDS:
                values = dict(islice(values.items(), _MOST_FIELDS))
            if isinstance(inner := values.get("transform"), dict):
                values = {**values, "transform": dict(islice(inner.items(), _MOST_FIELDS))}
        return values


class Envelope(Fields):
    """The fields that belong to a whole request."""

    model: str = Field("en", description="The bundle's name; `/info` lists them.")
    on_error: Literal["fail", "continue"] = Field(
        "fail", description="With `continue`, a bad input's result is `{error}`."
    )


class Input(Fields):
    """One input, with the request's top-level options filled in."""

    # Fields that are the input itself, and so cannot stand beside `inputs`.
    own: ClassVar[tuple[str, ...]] = ("text",)
    # Fields of which an input's own one replaces all the request's.
    alternatives: ClassVar[tuple[str, ...]] = ()

    @property
    def candidates(self) -> int:
        """How many sentences this input asks to be written."""
        return 0

    @property
    def cost(self) -> float:
        """A first guess at the seconds that this input takes on a typical core."""
        return 0.005


class ParseInput(Input):
    """Give one of `text`, `tokens` and `conllu`."""

    own = ("text", "tokens", "conllu")

    text: str | None = Field(None, description="Raw text.")
    tokens: Annotated[list[Strings], Field(fail_fast=True)] | None = Field(
        None, description="Sentences of words, taken as given."
    )
    conllu: str | None = Field(None, description="CoNLL-U, whose words and comments are kept.")
    split_sentences: bool = Field(True, description="If false, `text` is one sentence.")
    decoder: Decoder | None = Field(None, description="`mst` allows crossing arcs.")
    confidence: bool = Field(False, description="Add each arc's marginal probability.")
    keep: list[Column] = Field([], fail_fast=True, description="Columns of `conllu` to leave.")
    format: Format = Field("json", description="`spacy` is what `Doc.from_json` loads.")

    @property
    def cost(self) -> float:
        if self.tokens is not None:
            return 300e-6 * len(self.tokens) + 50e-6 * sum(map(len, self.tokens))
        return text_cost(self.text or "") + conllu_cost(self.conllu or "")


def text_cost(text: str) -> float:
    return 500e-6 + 12e-6 * len(text)


def conllu_cost(conllu: str) -> float:
    return 60e-6 * conllu.count("\n")


class SyntaxInput(Input):
    """Give `text` or `pos`."""

    own = ("text", "pos")

    text: Text = None
    pos: Pos = None
    k: int = Field(1, ge=1, le=10, description="Return up to this many tag sequences.")
    latent: bool = Field(False, description="Add the means `s` and, for text, `z`.")


class ReconstructInput(Input):
    """Give `text`, and `pos` to infer s from tags instead."""

    text: Text = None
    pos: Pos = None
    sample: Sampling = Field("none", description="Which latents are sampled; others are means.")
    content: Content = Field("free", description=_CONTENT)
    n: Count = 1
    seed: Seed = None

    @property
    def candidates(self) -> int:
        return self.n

    @property
    def cost(self) -> float:
        return 0.03 + 0.01 * self.n * (self.sample != "none")


class InterpolateInput(Input):
    """Give `text` and `to`."""

    text: Text = None
    to: Text = None
    steps: int = Field(5, ge=2, description="Points on the path, both ends included.")
    space: Space = Field("both", description="Which latents move; the other stays the text's.")

    @property
    def candidates(self) -> int:
        return self.steps

    @property
    def cost(self) -> float:
        return 0.03 * self.steps


class SpanInput(Fields):
    """A part of `text`, by code points, end exclusive."""

    start: int = Field(ge=0)
    end: int = Field(ge=0)
    label: str | None = None


class GenerateInput(Input):
    """Give `pos`, `like` or `transform`, or none of them for other structures.

    Without `text`, the content is drawn from the prior.
    """

    own = ("text", "spans")
    alternatives = ("pos", "like", "transform")

    text: str | None = Field(None, description="With `pos` or `like` a sentence, else a passage.")
    pos: Pos = None
    like: str | None = Field(None, description="A sentence whose POS sequence is the target.")
    transform: Transform | None = Field(None, description="Changes each sentence of `text`.")
    spans: Annotated[list[SpanInput], Field(fail_fast=True)] | None = Field(
        None, max_length=MAX_SPANS, description="Parts to copy whole, and to find again."
    )
    content: Content | None = Field(
        None, description=f"{_CONTENT} By default `keep`, where the bundle has a realizer."
    )
    strict: bool = Field(False, description="Return only verified candidates.")
    n: Count = 1
    temperature: float | None = Field(
        None, ge=0, le=5, description="Scales the sampling noise: by default 0 with `text`, else 1."
    )
    seed: Seed = None

    @property
    def candidates(self) -> int:
        return self.n

    @property
    def cost(self) -> float:
        if self.text is None or self.content == "free":
            return 0.015 * (1 + self.n)
        return (0.005 + 200e-6 * len(self.text)) * (1 + self.n / 10)
