"""Printing the result of a check: for a person, as JSON, or as annotations in GitHub Actions."""

from __future__ import annotations

import json
import re
import sys
from typing import Literal

from recall_core import redact
from recall_team import FILE_NAME
from recall_team.check.checking import Remark, Result
from recall_team.wording import counted

Format = Literal["summary", "json", "github"]

_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def print_result(result: Result, format: Format) -> None:
    groups = {"violations": result.violations, "errors": result.errors, "warnings": result.warnings}
    if format == "json":
        remarks = {name: [each._asdict() for each in group] for name, group in groups.items()}
        print(json.dumps(result._asdict() | remarks, indent=2))
        return
    for name, group in groups.items():
        for each in group:
            if format == "github":
                print(_annotation("warning" if name == "warnings" else "error", each))
            elif name == "violations":
                print(_line(each))
            else:
                print(f"{'Error' if name == 'errors' else 'Warning'}: {_line(each)}", file=sys.stderr)
    print(_summary(result))


def print_error(message: str, format: Format) -> None:
    message = redact(message)
    if format == "github":
        place = re.match(rf"({re.escape(FILE_NAME)}):(\d+): (.*)", message, re.DOTALL)
        remark = Remark(place[3], path=place[1], line=int(place[2])) if place else Remark(message)
        print(_annotation("error", remark))
    else:
        print(f"Error: {_printable(message.strip())}", file=sys.stderr)


def _line(remark: Remark) -> str:
    place = remark.path or (remark.commit and f"commit {remark.commit[:12]}")
    if place and remark.line:
        place += f":{remark.line}"
    words = f"[{remark.rule}] {' '.join(remark.text.split())} ({remark.message})" if remark.text else None
    return _printable(": ".join(filter(None, (place, words or remark.message))))


def _annotation(level: str, remark: Remark) -> str:
    """Return a workflow command. Its message repeats the place, which the job's log would not show."""
    given = {"file": remark.path, "line": remark.path and remark.line, "title": remark.rule or "recall check"}
    properties = ",".join(
        f"{name}={_printable(str(value).translate(_IN_PROPERTY))}" for name, value in given.items() if value
    )
    return f"::{level} {properties}::{_line(remark).translate(_IN_MESSAGE)}"


def _summary(result: Result) -> str:
    subject = "the message" if result.files is None else counted(result.files, "changed file")
    found = counted(len(result.violations), "violation") if result.violations else "no violations"
    said = f"Checked {subject} against {counted(len(result.checked), 'rule')}: {found}."
    if result.unchecked and result.files is not None:
        said += f" {counted(len(result.unchecked), 'rule')} cannot be checked on a diff."
    return said


def _printable(text: str) -> str:
    """Write as an escape each character that could drive a terminal, start a line or hide words."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)
