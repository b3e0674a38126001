"""What the commands `syntagma` and `syntagma-train` share."""

import os
import sys
from collections.abc import Sequence

import typer

from model_core.errors import SyntagmaError


def new_app(description: str) -> typer.Typer:
    return typer.Typer(
        help=description,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )


def run_app(app: typer.Typer, arguments: Sequence[str] | None = None) -> None:
    """Show the faults that a user can fix as one line, without a traceback."""
    try:
        app(arguments)
    except BrokenPipeError:  # as under `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except SyntagmaError as error:
        sys.exit(f"error: {error}")
    except OSError as error:
        sys.exit(
            f"error: {error.filename}: {error.strerror}" if error.filename else f"error: {error}"
        )
