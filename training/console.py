"""Progress and messages go to standard error, so that results can be piped."""

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)


def progress_bar() -> Progress:
    """A bar that shows on a terminal, and stays out of log files."""
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    return Progress(
        *columns, console=console, transient=True, disable=console.quiet or not console.is_terminal
    )
