"""Progress and messages go to standard error, so that results can be piped."""

from rich.console import Console

console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
