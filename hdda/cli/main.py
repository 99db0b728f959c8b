"""The entry point: runs a command, and turns what goes wrong into one line and an exit code."""

import functools
import io
import os
import sys
import warnings
from collections.abc import Sequence

from hdda.cli.notes import say
from hdda.cli.options import build_parser

FAILED, INTERRUPTED, PIPE_CLOSED = 1, 130, 141


def main(arguments: Sequence[str] | None = None) -> int:
    """Run ``hdda`` with these arguments, by default the process's own, and return its exit code."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding=None if sys.stdout.isatty() else "utf-8", errors="backslashreplace")
    options = build_parser().parse_args(arguments)
    try:
        from hdda.cli.commands import COMMANDS  # Only now, so that --help need not wait for pandas.

        say_once = functools.cache(say)
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: say_once("warning", str(message))
            COMMANDS[options.command](options)
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Or the last flush fails too.
        return PIPE_CLOSED
    except OSError as error:
        say("error", f"{error.filename}: {error.strerror}" if error.filename else error)
        return FAILED
    except (ValueError, TypeError, ImportError, MemoryError) as error:
        say("error", str(error) or "out of memory")
        return FAILED
    except KeyboardInterrupt:
        say("error", "interrupted")
        return INTERRUPTED
    return 0
