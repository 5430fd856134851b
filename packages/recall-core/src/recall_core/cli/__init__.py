"""The `recall` command."""

import gc
import os
import re
import sys
from typing import NoReturn

import typer

from recall_core.app import Recall
from recall_core.base.errors import RecallError
from recall_core.base.text import one_line
from recall_core.cli.arguments import skip_needless_conversion
from recall_core.cli.root import build
from recall_core.contexts.background import defer_from_command
from recall_core.plugin.watchdog import supervised
from recall_core.redaction import redact

# Collect rarely: a command mostly imports modules or builds objects that it keeps to the end.
ALLOCATIONS_BETWEEN_COLLECTIONS = 200_000
_COMMANDS_TAKING_TEXT = ("classify", "edit", "search", "store")


@supervised()
def main() -> NoReturn:
    gc.set_threshold(ALLOCATIONS_BETWEEN_COLLECTIONS)
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):  # a narrow locale must not hide a memory
            stream.reconfigure(errors="backslashreplace")
    skip_needless_conversion()
    try:
        recall = Recall()
        arguments = sys.argv[1:] or ["overview"]
        root = build(recall, arguments[0])
        result = root.main(
            _with_text_after_dashes(arguments), prog_name="recall", obj=recall, standalone_mode=False
        )
        sys.stdout.flush()
        defer_from_command(recall)
        for line in recall.warnings:
            print(one_line(line), file=sys.stderr)
    except BrokenPipeError:  # as when piped to `head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except RecallError as error:
        _fail(str(error))
    except OSError as error:
        _fail(f"{error}. Check the path, its permissions and the free space, and try again.")
    except MemoryError:
        _fail("There is not enough memory for that. Free some, or split the input, and try again.")
    except typer.TyperException as error:
        _fail_usage(error)
    except (typer.Abort, EOFError):
        _fail("Stopped.", 130)
    sys.exit(result if isinstance(result, int) else 0)


def _with_text_after_dashes(arguments: list[str]) -> list[str]:
    """Move text that starts with a dash behind `--`, so that it is not read as an option.

    No option's name has a space, so "--no-verify is banned" can only be text.
    """
    texts = [each for each in arguments if re.match(r"-[^=]*?\s", each)]
    if not texts or arguments[0] not in _COMMANDS_TAKING_TEXT or "--" in arguments:
        return arguments
    return [*(each for each in arguments if each not in texts), "--", *texts]


def _fail_usage(error: typer.TyperException) -> NoReturn:
    if not (message := error.format_message().strip()):  # a group without a command has printed its help
        sys.exit(error.exit_code)
    context = getattr(error, "ctx", None)
    message = message.replace("Value error, ", "")
    message += "" if message.endswith((".", "?", ")")) else "."
    if message.startswith("No such option") and context and context.info_name in _COMMANDS_TAKING_TEXT:
        message += " Put -- before text that starts with a dash."
    _fail(f"{message} See `{context.command_path if context else 'recall'} --help`.", error.exit_code)


def _fail(message: str, exit_code: int = 1) -> NoReturn:
    print(f"Error: {one_line(redact(message))}", file=sys.stderr)
    sys.exit(exit_code)
