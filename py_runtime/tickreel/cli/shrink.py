import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated

import typer
from rich.live import Live

from tickreel.cli.common import AnyRevision, Programs, Reel, Replace, check_output
from tickreel.cli.terminal import err, fail, is_watched, out, plain, print_traceback, warn
from tickreel.errors import NotReproduced
from tickreel.native.shrink import Shrunk, Size, Subject, shrink_subject
from tickreel.sim.progress import Interval
from tickreel.sim.values.text import counted

EXAMPLES = (
    "tickreel shrink crash.reel -o small.reel --program game.py",
    'tickreel shrink run.reel -o small.reel --until "state.gold == 0" --program shop.py:Shop',
    "tickreel shrink crash.reel -o small.reel --workers 4 --program game.py:Game",
)
_STOPPED = 130  # what a shell reports for a process that SIGINT ended
_LOG_SECONDS = 10
_ROWS_SHOWN = 60


def run(
    path: Reel,
    output: Annotated[Path, typer.Option("-o", "--output", metavar="OUT", help="The new reel.")],
    until: Annotated[
        str | None,
        typer.Option(metavar="EXPRESSION", help="Make this watch true, in place of a crash."),
    ] = None,
    workers: Annotated[
        int, typer.Option(min=1, metavar="N", help="How many replays to run at a time.")
    ] = 1,
    program: Programs = None,
    any_revision: AnyRevision = False,
    replace: Replace = False,
) -> None:
    """Find the fewest inputs and ticks that still crash in the same place."""
    check_output(output, replace=replace)
    subject = Subject(path.absolute(), until, any_revision, program or ())
    try:
        with _progress() as show:
            result = shrink_subject(
                subject, output, workers=workers, replace=replace, on_progress=show
            )
    except NotReproduced as error:
        fail(str(error), code=1)
    _print(result, output)
    raise typer.Exit(_STOPPED if result.was_stopped else 0)


@contextlib.contextmanager
def _progress() -> Iterator[Callable[[int, Size], None]]:
    """One line that changes in a terminal, and a line now and then in a log."""
    # Without a thread that refreshes the line, this process is safe to fork.
    line = Live(
        console=err,
        transient=True,
        auto_refresh=False,
        redirect_stdout=False,
        redirect_stderr=False,
    )
    interval, is_first = Interval() if is_watched() else Interval(_LOG_SECONDS), True

    def show(replays: int, size: Size) -> None:
        nonlocal is_first
        if not (interval.due() or is_first):
            return
        is_first = False
        text = f"{_words(size)} after {counted(replays, 'replay')}. Ctrl+C keeps that."
        if is_watched():
            line.start()
            line.update(plain(text), refresh=True)
        else:
            err.print(plain(text))

    try:
        yield show
    finally:
        line.stop()


def _print(result: Shrunk, output: Path) -> None:
    replays = counted(result.replays, "replay")
    out.print(
        plain(
            f"Wrote {output}: {_words(result.after)}, from {_words(result.before)}, in {replays}."
        )
    )
    rows = _rows(result)
    width = max((len(ticks) for ticks, _ in rows[:_ROWS_SHOWN]), default=0)
    for ticks, text in rows[:_ROWS_SHOWN]:
        out.print(plain(f"  {ticks:<{width}}  {text}"))
    if len(rows) > _ROWS_SHOWN:
        out.print(f"  and {len(rows) - _ROWS_SHOWN:,} more rows, which the studio shows")
    if result.crash is None:
        out.print("It verifies, and the expression is true after its last tick.")
    else:
        out.print(plain(f"It verifies, and raises at tick {result.crash.tick:,}:"))
        print_traceback(result.crash.traceback)
    if result.warning:
        warn(result.warning)
    if result.was_stopped and not result.is_minimal:
        out.print("This is the smallest run so far. Shrink the new reel to go on.")


def _rows(result: Shrunk) -> list[tuple[str, str]]:
    """One input on several ticks in a row takes one row."""
    runs: list[tuple[int, int, str]] = []
    for tick, _, text in result.inputs:
        first = runs.pop()[0] if runs and runs[-1][1:] == (tick - 1, text) else tick
        runs.append((first, tick, text))
    return [
        (f"tick {first:,}" if first == last else f"ticks {first:,} to {last:,}", text)
        for first, last, text in runs
    ]


def _words(size: Size) -> str:
    return f"{counted(size.inputs, 'input')} in {counted(size.ticks, 'tick')}"
