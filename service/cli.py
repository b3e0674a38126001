"""The command `syntagma`. Heavy modules are imported late, so that `--help` is quick."""

import math
import os
import re
import signal
import sys
from contextlib import closing
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from typer import Argument, Exit, Option

from model_core import __version__
from model_core.command_line import new_app, run_app
from model_core.errors import InputError

app = new_app("Read a sentence's structure, and write sentences to a structure.")

Model = Annotated[str, Option(help="A bundle's folder, or its name under SYNTAGMA_MODELS.")]
OnDevice = Annotated[
    Literal["auto", "cpu", "cuda"] | None, Option(help="[default: auto, CUDA where there is a GPU]")
]


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"syntagma {__version__}")
        raise Exit


@app.callback()
def _common(
    version: Annotated[
        bool, Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    pass


TextField = Annotated[
    str | None, Option("--field", help="The key or column of a record's text. [default: text]")
]
Encoding = Annotated[
    str | None,
    Option(help="Of the input, such as cp1252. [default: UTF-8, or as its byte-order mark says]"),
]
_CHANGE = "Transform each sentence."
_FILE_VARIANTS = 5


@app.command()
def serve(
    host: Annotated[str | None, Option(help="[default: 127.0.0.1]")] = None,
    port: Annotated[int | None, Option(help="[default: 8000]")] = None,
    models: Annotated[Path | None, Option(help="A bundle, or a folder of bundles.")] = None,
    device: OnDevice = None,
    threads: Annotated[
        int | None, Option(help="Compute threads of a worker. [default: its share of the cores]")
    ] = None,
    workers: Annotated[int | None, Option(help="Processes. [default: 1]")] = None,
    root_path: Annotated[str | None, Option(help="The path prefix that a proxy adds.")] = None,
) -> None:
    """Serve the English models, and those under --models.

    Each flag is also a variable: --root-path is SYNTAGMA_ROOT_PATH.
    """
    from service import server
    from service.settings import Settings

    flags = {"host": host, "port": port, "models": models, "device": device, "threads": threads}
    server.serve(Settings.with_flags(**flags, workers=workers, root_path=root_path))


@app.command()
def parse(
    files: Annotated[list[Path], Argument(help="Files to parse; - is standard input.")],
    kind: Annotated[
        Literal["text", "lines", "tokens", "conllu", "jsonl", "csv", "tsv"] | None,
        Option(
            "--input",
            help="lines is a sentence a line, and tokens the same with spaces between its words. "
            "[default: by the file's ending, else text]",
        ),
    ] = None,
    text_field: TextField = None,
    encoding: Encoding = None,
    output_format: Annotated[
        Literal["conllu", "json"], Option("--format", help="json is one object a line.")
    ] = "conllu",
    model: Model = "en",
    decoder: Annotated[Literal["eisner", "mst"] | None, Option(help="mst lets arcs cross.")] = None,
    confidence: Annotated[bool, Option("--confidence", help="Add arc probabilities.")] = False,
    entities: Annotated[bool, Option("--entities", help="Add named entities.")] = False,
    noun_phrases: Annotated[bool, Option("--noun-phrases", help="Add base noun phrases.")] = False,
    newlines: Annotated[
        Literal["auto", "space", "break"] | None,
        Option(help="What a single line break is. [default: auto, as the layout shows]"),
    ] = None,
    keep: Annotated[str, Option(help="CoNLL-U columns to leave as given, as upos,lemma.")] = "",
    workers: Annotated[
        int | None, Option(min=1, help="Processes. [default: 1, or with --ray the cluster's cores]")
    ] = None,
    on_ray: Annotated[bool, Option("--ray", help="Run on Ray Data, at RAY_ADDRESS.")] = False,
    quiet: Annotated[bool, Option("--quiet", "-q", help="Show no progress.")] = False,
    device: OnDevice = None,
    output: Annotated[Path | None, Option("--output", "-o", help="Write here, when done.")] = None,
) -> None:
    """Parse files without a server."""
    from model_core.bundle.reader import ENGLISH, open_bundle
    from model_core.networks.parser.annotator import Column
    from model_core.networks.parser.architecture import PARSER
    from model_core.networks.parser.parser import NO_ENTITIES, ParseOptions
    from model_core.text.files import STANDARD_STREAM, writing
    from service.batch import parsing, progress, sources, units
    from service.batch.job import Job, parse_batch
    from service.batch.workers import in_order
    from service.settings import Settings

    for given in files:
        if given != STANDARD_STREAM and not given.exists():
            raise InputError(f"{given}: cannot be read: No such file or directory")
    inputs = sources.sources_to_parse(files, kind, text_field, encoding)
    kind = sources.shared_kind(inputs)
    columns: Any = frozenset(filter(None, keep.lower().split(",")))
    if columns and (kind != "conllu" or not columns <= set(get_args(Column))):
        raise InputError("--keep takes lemma, upos, xpos or feats, and needs --input conllu")
    settings = Settings.with_flags(device=device)
    bundle = open_bundle(model, settings.models)
    if entities and (parser := bundle.manifest.entry(PARSER)) and not parser.entities:
        raise InputError(f"--{NO_ENTITIES}")
    options = ParseOptions(decoder, confidence, columns, entities)
    path = None if bundle.path == ENGLISH else bundle.path.resolve()
    job = Job(
        path, kind, output_format, options, settings.limits, settings.device, newlines, noun_phrases
    )
    batches = units.batches(inputs, settings.limits.sentence_words)
    if not on_ray:
        results = in_order(partial(parse_batch, job), batches, workers or 1, settings.device)
    elif find_spec("ray"):
        from service.batch.ray_data import parsed_on_ray

        results = parsed_on_ray(job, batches, workers)
    else:
        raise InputError("--ray: Ray is not installed; install the ray extra")
    _exit_on_sigterm()
    with (
        writing(output) as file,
        closing(results),
        progress.Progress(parsing.COUNTS, quiet, file.isatty()) as shown,
    ):
        parsing.write_results(results, file, shown)


@app.command()
def generate(
    text: Annotated[str | None, Argument(help="The source; without it, write anew.")] = None,
    file: Annotated[
        Path | None,
        Option(help="Rewrite each line or record; - is standard input."),
    ] = None,
    pos: Annotated[str | None, Option(help='The target, such as "DT NN VBD by/IN _ ."')] = None,
    like: Annotated[str | None, Option(help="Take the target from this sentence.")] = None,
    fit: Annotated[
        Literal["exact", "loose"], Option(help="loose takes --pos or --like as a guide.")
    ] = "exact",
    tense: Annotated[Literal["past", "present", "future"] | None, Option(help=_CHANGE)] = None,
    voice: Annotated[Literal["active", "passive"] | None, Option(help=_CHANGE)] = None,
    mood: Annotated[Literal["statement", "question"] | None, Option(help=_CHANGE)] = None,
    polarity: Annotated[Literal["affirmative", "negative"] | None, Option(help=_CHANGE)] = None,
    aspect: Annotated[
        Literal["simple", "progressive", "perfect", "perfect_progressive"] | None,
        Option(help=_CHANGE),
    ] = None,
    speech: Annotated[Literal["reported"] | None, Option(help=_CHANGE)] = None,
    ask: Annotated[
        str | None,
        Option(help="Ask for the subject, object, time or place, or for the phrase at START:END."),
    ] = None,
    agent: Annotated[
        str | None, Option(help="With --voice active, who acts where a passive does not say.")
    ] = None,
    span: Annotated[
        list[str] | None, Option(help="START:END[:LABEL], a part to copy whole; may be repeated.")
    ] = None,
    content: Annotated[
        Literal["free", "keep"] | None, Option(help="By default keep, with a text.")
    ] = None,
    accept: Annotated[
        Literal["any", "paraphrase", "same"] | None,
        Option(
            help="The worst verdict to let pass. [default: any; for a file's variants, paraphrase]"
        ),
    ] = None,
    strict: Annotated[bool, Option("--strict", help="Only verified candidates.")] = False,
    n: Annotated[
        int | None,
        Option(
            "--n", "-n", help="Up to this many candidates. [default: 1; 5 for a file's variants]"
        ),
    ] = None,
    whole: Annotated[
        bool, Option("--no-split-sentences", help="Take the text as one sentence.")
    ] = False,
    temperature: Annotated[float | None, Option(help="Scales the sampling noise.")] = None,
    seed: Annotated[int | None, Option(help="Repeats a sampled result.")] = None,
    model: Model = "en",
    output_format: Annotated[
        Literal["text", "json"], Option("--format", help="json is the reply of /generate.")
    ] = "text",
    device: OnDevice = None,
    kind: Annotated[
        Literal["lines", "jsonl", "csv", "tsv"] | None,
        Option("--input", help="What --file holds. [default: by its ending or its first line]"),
    ] = None,
    text_field: TextField = None,
    encoding: Encoding = None,
    workers: Annotated[
        int | None, Option(min=1, help="Processes for --file. [default: one for each core]")
    ] = None,
    quiet: Annotated[bool, Option("--quiet", "-q", help="Show no progress of --file.")] = False,
    output: Annotated[
        Path | None, Option("--output", "-o", help="Write the results of --file here, when done.")
    ] = None,
) -> None:
    """Say a text again without a server. With no target, find other structures."""
    import orjson

    from model_core.bundle.reader import open_bundle
    from model_core.operations.engine import Engine
    from model_core.operations.generate.operation import GENERATE
    from model_core.steps import finish
    from service.batch import rewriting, sources
    from service.settings import Settings
    from service.startup import start_backend

    if temperature is not None and not math.isfinite(temperature):
        raise InputError("--temperature must be a finite number")
    settings = Settings.with_flags(device=device)
    bundle = open_bundle(model, settings.models)
    name = bundle.manifest.name
    request: dict[str, object] = {"text": text, "pos": pos, "like": like, "content": content}
    request |= {"fit": fit, "accept": accept, "split_sentences": not whole}
    changes = {"tense": tense, "voice": voice, "mood": mood, "polarity": polarity}
    more = {"aspect": aspect, "ask": ask and _asked(ask), "speech": speech, "agent": agent}
    request["transform"] = {k: v for k, v in (changes | more).items() if v is not None} or None
    request["spans"] = span and list(map(_span, span))
    options = {"n": n, "temperature": temperature, "seed": seed, "strict": strict, "model": name}
    given = {field: value for field, value in (request | options).items() if value is not None}
    if any(
        "\ud800" <= character <= "\udfff"
        for character in f"{text}{pos}{like}{agent}{''.join(span or ())}"
    ):
        raise InputError("an argument is not UTF-8 text; set the terminal to UTF-8")
    if file:
        if text is not None or span:
            raise InputError("--file holds the texts and their spans; give no text and no --span")
        if not given.keys() & {"pos", "like", "transform"}:
            given = {"n": _FILE_VARIANTS, "accept": "any" if strict else "paraphrase"} | given
        job = rewriting.Job(bundle.path.resolve(), given, settings.limits, settings.device)
        _exit_on_sigterm()
        source = sources.source_to_rewrite(file, kind, text_field, encoding)
        raise Exit(0 if rewriting.rewrite_file(job, source, output, workers, quiet) else 1)
    if kind or text_field or encoding or workers or output:
        raise InputError("--input, --field, --encoding, --workers and --output need --file")
    engine = Engine({name: bundle}, start_backend(settings.device), settings.limits)
    reply = finish(engine.prepare(GENERATE, given).steps)
    if output_format == "json":
        sys.stdout.buffer.write(orjson.dumps(reply) + b"\n")
        return
    (result,) = reply["results"]
    for candidate in result["candidates"]:
        sys.stdout.buffer.write(f"{candidate['text']}\n".encode())
    sys.stdout.buffer.flush()
    for warning in result.get("warnings", ()):
        print(f"warning: {warning['message']}", file=sys.stderr)
    if "seed" in result and seed is None:
        print(f"seed: {result['seed']}", file=sys.stderr)


@app.command()
def pull(
    model: Annotated[Literal["accurate"], Argument(help="accurate makes the bundle en-accurate.")],
    to: Annotated[
        Path | None,
        Option(help="The folder of your bundles. [default: SYNTAGMA_MODELS, else ./models]"),
    ] = None,
    source: Annotated[
        Path | None,
        Option("--from", help="A folder with the encoder's published files, to download nothing."),
    ] = None,
    force: Annotated[
        bool, Option("--force", help="Replace an en-accurate that is older, changed or damaged.")
    ] = False,
) -> None:
    """Download a model's encoder from its publisher, and make it ready to serve."""
    from service.pulling.command import pull_accurate
    from service.settings import Settings

    _exit_on_sigterm()
    pull_accurate(to, Settings.with_flags().models, source, force)


def _exit_on_sigterm() -> None:
    """Like Ctrl-C, it then removes an unfinished file."""
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))


def _asked(flag: str) -> str | dict[str, int]:
    found = re.fullmatch(r"([0-9]{1,9}):([0-9]{1,9})", flag)
    return {"start": int(found[1]), "end": int(found[2])} if found else flag


def _span(flag: str) -> dict[str, object]:
    found = re.fullmatch(r"([0-9]{1,9}):([0-9]{1,9})(?::(.*))?", flag, re.DOTALL)
    if not found:
        raise InputError(
            f"--span {flag[:40]!r}: give START:END or START:END:LABEL, such as 19:23:city"
        )
    return {"start": int(found[1]), "end": int(found[2]), "label": found[3]}


def main() -> None:
    # NumPy's BLAS starts a thread for each core when imported, and we never use them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    run_app(app)
