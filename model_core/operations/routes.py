"""The routes that run a model."""

from typing import Any

from model_core.operations import parsing, replies, requests, writing
from model_core.operations.engine import Route

PARSE = Route(
    "/parse",
    "Find words, tags, lemmas and dependency trees",
    requests.ParseInput,
    replies.ParseResult | replies.ConlluResult | replies.SpacyResult | replies.SvgResult,
    parsing.parse,
    {"text": "Dogs bark."},
)
GENERATE = Route(
    "/generate",
    "Say a sentence again in another structure",
    requests.GenerateInput,
    replies.GenerateResult,
    writing.generate,
    {"text": "The dog chased the cat.", "pos": "DT NN VBD VBN IN DT NN ."},
)
ROUTES: list[Route[Any]] = [
    PARSE,
    Route(
        "/syntax",
        "Infer the syntax latent, and decode it as POS sequences",
        requests.SyntaxInput,
        replies.SyntaxResult,
        writing.syntax,
        {"text": "She bought a new car.", "k": 2},
    ),
    Route(
        "/reconstruct",
        "Encode a sentence and decode it again",
        requests.ReconstructInput,
        replies.TextResult,
        writing.reconstruct,
        {"text": "She bought a new car.", "sample": "content", "n": 3},
    ),
    Route(
        "/interpolate",
        "Decode points on the line between two sentences",
        requests.InterpolateInput,
        replies.TextResult,
        writing.interpolate,
        {"text": "She bought a new car.", "to": "Where is my dog?"},
    ),
    GENERATE,
]
