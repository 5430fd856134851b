"""What ten times the text costs each parser. Run from tests/: python -m benchmarks.growth [PARSER ...]

Linear is at most 10. Each parser is tried at two scales, since most stop reading at a limit.
"""

import contextlib
import gc
import json
import signal
import sys
import tempfile
import time
from pathlib import Path

from recall_core import BeforeTool, Prompt, RecallError, ToolCall
from recall_core.features.capture.preview import preview
from recall_core.features.guards.plain import compile_rule
from recall_core.redaction import mask_command, redact
from support import parsers
from support.sandbox import Sandbox

#: Timing on a busy machine is not exact. Quadratic would be 100.
NOISE = 1.5
#: Below this, a ratio says more about the clock than about the parser.
NEGLIGIBLE_SECONDS = 0.002
GIVE_UP_SECONDS = 3

# Each is a start, and a piece that is repeated.
SHAPES = [
    ("", "Never use npm here, use pnpm. Run `git push --force` in src/app.py only when asked.\n"),
    ("", "cd web && npm test -- --watch=false | tail -n 3 > out.txt; "),
    *(("never use ", character) for character in "a1A \n\t.-/\\*_=:,\"'`([{<#>|数"),
    *(("", piece) for piece in ("a\n", "- a\n", "a ", "a/", "a.", "a=", "aB", "a, ", "$(", "<<a ", "<!--")),
    *(("", piece) for piece in ("not ", "sudo ", "cd a;", "<pasted_content ", "password ", "a://", "```\n")),
    *(("", piece) for piece in ("-", "~", "[", "> ", "- ", "# a\n", '"a":')),
    *(("never use ", piece) for piece in ("a\n\n", "<!--", "**a ", "`a``", "[a](", "~~a", "the\n", "\r")),
    *((opening, piece) for opening in ('echo "', "cat <<E\n", "# a", "[") for piece in ("a ", " ", "\n")),
]  # fmt: skip


class TooSlow(BaseException):
    pass


def give_up(*_):
    raise TooSlow


def subjects(sandbox, store):
    """Each parser's name, the sizes of its usual texts, and a function of a text."""
    recall, common = sandbox.open(RECALL_LLM="off"), {"session": "one", "cwd": str(sandbox.project)}

    def file(name, text):
        (path := sandbox.root / name).write_text(text, encoding="utf-8")
        return path

    def hook(host, event):
        parsers.run_hook(recall, host, json.dumps(recall.runtime(host).rehearse(event)).encode())

    def call(text):
        return BeforeTool(**common, call=ToolCall(kind="shell", name="shell", command=text))

    def transcript(host, text):
        blocks = [{"type": "text", "text": text}]
        rows = [
            {"type": "user", "message": {"content": text}},
            {"type": "message", "message": {"role": "user", "content": blocks}},
            {"type": "event_msg", "payload": {"type": "user_message", "message": text}},
            {"payload": {"type": "user", "content": text}},
        ]
        parsers.read_transcript(recall, host, file("t.jsonl", "\n".join(map(json.dumps, rows))))

    def export(text):
        rows = [{"text": f"{at} {text[at : at + 3900]}"} for at in range(0, len(text), 3900)]
        parsers.try_import(recall, file("export.json", json.dumps(rows)))

    def config(host, text):
        for change in parsers.config_files(recall, host):
            value = json.dumps(text.split(" "))
            content = f'{{"projects": {value}}}' if change.path.suffix == ".json" else f"a = {value}\n"
            parsers.edit_config(recall, change, content.encode())

    for host in parsers.HOSTS:
        yield f"{host} prompt", (5000,), lambda text, host=host: hook(host, Prompt(**common, text=text))
        yield f"{host} tool call", (1500,), lambda text, host=host: hook(host, call(text))
        yield f"{host} transcript", (10_000,), lambda text, host=host: transcript(host, text)
    yield "classifier", (400, 2000), lambda text: preview(recall, text, False)
    yield "export", (390,), export
    yield "rule file", (2000,), lambda text: parsers.try_import(recall, file("rules.txt", text))
    yield "masking", (200,), mask_command.__wrapped__
    yield "shell", (200, 1500), parsers.match_line
    yield "edited path", (400,), lambda text: parsers.match_edit(text, "a")
    yield "edited text", (10_000,), lambda text: parsers.match_edit("src/app.ts", text)
    yield "plain guards", (100, 390), compile_rule
    yield "search", (100, 2000), lambda text: parsers.search(store, text)
    yield "redaction", (500, 10_000), redact
    yield "JSON config", (3000,), lambda text: config("pi", text)
    yield "TOML config", (3000,), lambda text: config("codex", text)


def seconds(parse, shape, size, rounds):
    start, piece = shape
    text, times = start + (piece * size)[:size] + " x", []
    for _ in range(rounds):
        signal.setitimer(signal.ITIMER_PROF, GIVE_UP_SECONDS)
        started = time.thread_time()
        with contextlib.suppress(RecallError, TooSlow):
            parse(text)
        times.append(time.thread_time() - started)
        signal.setitimer(signal.ITIMER_PROF, 0)
        gc.collect(0)
        if times[-1] > GIVE_UP_SECONDS / 4:
            break
    return min(times)


def growth(parse, shape, size):
    for rounds in (1, 3):  # again if it looks bad: the first call may have compiled a pattern
        large, small = seconds(parse, shape, size * 10, rounds), seconds(parse, shape, size, rounds)
        ratio = large / max(small, NEGLIGIBLE_SECONDS / 10)
        if ratio <= 10 or large > GIVE_UP_SECONDS / 4:
            break
    return ratio, large, shape, size


def main(wanted):
    signal.signal(signal.SIGPROF, give_up)
    gc.disable()  # as in a hook: its pauses depend on the whole heap, not on the text
    faults = 0
    with tempfile.TemporaryDirectory() as folder:
        sandbox = Sandbox(Path(folder))
        sandbox.remember("use pnpm here, not npm")
        print("| Parser | Ordinary text | Worst text | Slowest |\n|---|---|---|---|")
        with contextlib.chdir(sandbox.project), sandbox.open().read() as store:
            for name, sizes, parse in subjects(sandbox, store):
                if wanted and not any(word in name for word in wanted):
                    continue
                for shape in SHAPES[:2]:
                    seconds(parse, shape, sizes[0], 1)
                results = [growth(parse, shape, size) for shape in SHAPES for size in sizes]
                ordinary = max(ratio for ratio, _, shape, _ in results if shape in SHAPES[:2])
                worst, slowest = (max(each[at] for each in results) for at in (0, 1))
                print(f"| {name} | {ordinary:.1f} | {worst:.1f} | {slowest * 1000:.0f} ms |", flush=True)
                for ratio, large, shape, size in (each for each in results if each[0] > 10 * NOISE):
                    faults += 1
                    print(f"  {ratio:.0f} times, {large:.3f} s at {size * 10:,} of {shape}", file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
