"""A bundle's parser, as the fixed ground of a network that learns to read its states."""

from pathlib import Path

from model_core.bundle.reader import Bundle, open_bundle
from model_core.config import Config
from model_core.errors import InputError
from model_core.networks.parser.architecture import PARSER, ParserEntry
from model_core.networks.parser.parser import Parser
from model_core.text.document import Sentence, Word
from training import cluster
from training.export import existing_bundle
from training.run import Options, Plan, Run, bundle_name, provenance


def ground(out: Path, init: str | None, learned: str) -> Bundle:
    """The bundle whose parser is read. With several processes, only the leader has written it."""
    return Bundle(cluster.from_leader(lambda: _chosen(out, init, learned).path.resolve()))


def plan_on(
    base: Bundle, options: Options, recipe: Config, data_digest: str, counts: dict[Path, int]
) -> Plan:
    """A run's plan, which ties it to that bundle's parser."""
    return Plan(
        recipe=recipe.model_dump(mode="json"),
        recipe_name=options.recipe,
        data_digest=data_digest + _weights_digest(base),
        name=bundle_name(options, existing_bundle(options.out)),
        language=base.manifest.language,
        provenance=provenance(options, counts),
        max_minutes=options.max_minutes,
        origin=base.path,
    )


def ground_of_run(run: Run, out: Path, learned: str) -> tuple[Bundle, ParserEntry]:
    """`out`, or else the bundle that the run began from, if its parser is still the same."""
    assert run.plan.origin
    base = existing_bundle(out) or Bundle(run.plan.origin)
    parser = base.manifest.entry(PARSER)
    if not (parser and run.plan.data_digest.endswith(_weights_digest(base))):
        raise InputError(
            f"{run.folder} was trained on another parser than that of {base.path}; "
            f"train the {learned} again with --restart"
        )
    return base, parser


def _weights_digest(bundle: Bundle) -> str:
    return bundle.manifest.files.get("parser/weights.safetensors", "")


def state_size(parser: Parser) -> int:
    (batch,) = parser.batches([Sentence([Word("a")])])
    size: int = parser.network.run("encode", *batch.inputs)[2].shape[-1]
    return size


def _chosen(out: Path, init: str | None, learned: str) -> Bundle:
    existing, origin = existing_bundle(out), open_bundle(init, None) if init else None
    base = existing or origin
    if not (base and base.manifest.entry(PARSER)):
        raise InputError(
            f"{base.path if base else out}: holds no parser to learn {learned} on; "
            "train one there, or give --init en and a new --out"
        )
    if origin and _weights_digest(origin) != _weights_digest(base):
        raise InputError(
            f"{out} has another parser than --init; drop --init, or choose a new --out"
        )
    return base
