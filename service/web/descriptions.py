"""What `/info` and `/tags` say."""

from typing import Any

from model_core import __version__
from model_core.bundle.pipeline import Pipeline
from model_core.networks.parser.architecture import PARSER
from model_core.networks.savae.architecture import SAVAE
from model_core.operations.engine import Engine
from model_core.text.document import BLANK
from model_core.text.tagset import PENN, UNIVERSAL, TagInfo
from service.settings import Settings


def describe_server(engine: Engine, settings: Settings) -> dict[str, Any]:
    return {
        "version": __version__,
        "device": engine.backend.device,
        "backend": engine.backend.name,
        "threads": settings.compute_threads,
        "models": [_describe_bundle(pipeline) for pipeline in engine.pipelines.values()],
        "limits": {k: v for k, v in settings.model_dump().items() if k.startswith("max_")},
    }


def _describe_bundle(pipeline: Pipeline) -> dict[str, Any]:
    provenance = dict.fromkeys(("data", "licence", "credits", "dev_scores"), True)
    shown = provenance | {"decoder": True, "entities": provenance, "run_ons": provenance}
    fields: Any = {"name": True, "version": True, "language": True}
    fields |= dict.fromkeys(pipeline.manifest.entries, shown)
    return pipeline.manifest.model_dump(mode="json", include=fields, exclude_none=True)


def describe_tags(pipeline: Pipeline) -> dict[str, Any]:
    """English tags come with meanings; another language's own tags are only listed."""
    kind, fine = "penn", PENN
    if pipeline.manifest.language != "en":
        has_parser = PARSER in pipeline
        classes = (
            pipeline[PARSER].vocabulary.analyses
            if has_parser
            else pipeline[SAVAE].vocabulary.classes
        )
        own = sorted({word_class[1] for word_class in classes} - {BLANK, *UNIVERSAL})
        kind, fine = "treebank", dict.fromkeys(own, TagInfo("", ""))
    tags = [
        {"tag": tag, "tagset": tagset, "meaning": info.meaning, "examples": info.examples.split()}
        for tagset, table in ((kind, fine), ("universal", UNIVERSAL))
        for tag, info in table.items()
    ]
    return {"model": pipeline.label, "tags": tags}
