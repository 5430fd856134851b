"""Syntax guards, with the real ast-grep."""

import json

import pytest

from recall_core import FileChange, RecallError
from recall_repo.syntax import languages, searcher, searching
from recall_repo.syntax.kind import Syntax
from support.guards import guarded_rule

FETCH = {"patterns": "fetch($$$)"}
ABORTS_THE_PARSER = "".join(" " * depth + "a:\n" for depth in range(600))


def judged(fields, path, after, before=None, is_whole=True):
    return Syntax().judge(
        fields, None, [FileChange(path=path, before=before, after=after, is_whole=is_whole)]
    )


def send(sandbox, event, **fields):
    place = {"session_id": "s", "cwd": str(sandbox.project)}
    return sandbox.send("claude-code", place | {"hook_event_name": event} | fields)


@pytest.mark.parametrize(
    ("pattern", "path", "text", "is_stopped"),
    [
        ("fetch($$$)", "a.ts", "const a = await fetch(\n  url,\n)", True),
        ("fetch($$$)", "a.tsx", "const a = <b onClick={() => fetch(url)} />", True),
        ("fetch($$$)", "a.js", "'\ud800\0'; fetch(url)", True),
        ("fetch($$$)", "a.ts", "api.fetch(url); class A { fetch(url) {} }", False),
        ("fetch($$$)", "a.ts", "// fetch(url)\nconst a = 'fetch(url)'", False),
        ("fetch($$$)", "a.md", "fetch(url)", False),
        ("fetch($$$)", "a.yaml", "a: fetch(url)", False),
        ("print($$$)", "a.py", "def a():\n    print(1)", True),
        ("$A.unwrap()", "a.rs", "fn a() { b().unwrap(); }", True),
        ("fmt.Println($$$)", "a.go", "package a\nfunc a() { fmt.Println(1) }", True),
        ("gets($$$)", "a.c", "int a() { gets(b); }", True),
        ("$A == $A", "a.js", "if (a == a) {}", True),
        ("$A == $A", "a.js", "if (a == b) {}", False),
    ],
)
def test_a_pattern_is_found_in_the_tree_of_the_files_language(pattern, path, text, is_stopped):
    assert judged({"patterns": pattern}, path, text) == (f"add {pattern} to {path}" if is_stopped else None)


def test_a_given_language_passes_over_the_files_of_others():
    fields = FETCH | {"language": "typescript"}
    stopped = [
        path for path in ("a.ts", "a.tsx", "a.py", "a.md", "bin/a") if judged(fields, path, "fetch(a)")
    ]
    assert stopped == ["a.ts", "a.tsx", "bin/a"]


def test_only_a_change_that_leaves_more_matches_is_stopped():
    assert not judged(FETCH, "a.ts", "fetch(b)", before="fetch(a)")
    assert judged(FETCH, "a.ts", "fetch(a)\nfetch(a)", before="fetch(a)")
    moved = [
        FileChange(path="a.ts", before="fetch(a)", after=None),
        FileChange(path="b.ts", before=None, after="fetch(a)"),
    ]
    assert not Syntax().judge(FETCH, None, moved)


def test_a_part_of_a_file_counts_only_if_it_parses():
    assert judged(FETCH, "a.ts", "  a = fetch(url)", before="  a = 1", is_whole=False)
    assert not judged(FETCH, "a.ts", "  fetch(url) {\n  }", before="", is_whole=False)


def test_nothing_is_searched_unless_added_text_has_the_words_and_the_file_is_small(monkeypatch):
    monkeypatch.setattr(searching, "_SCRIPT", "missing")
    monkeypatch.setattr(searching, "_searcher", searching.Searcher())

    assert not judged(FETCH, "a.ts", "fetch(a)\nb()", before="fetch(a)\n")
    assert not judged(FETCH, "a.ts", "fetch(a)\n" * 30_000)
    with pytest.raises(RecallError, match="status 2"):
        judged(FETCH, "a.ts", "fetch(a)")


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({}, "needs patterns"),
        ({"patterns": [1]}, "list of texts"),
        ({"patterns": "a" * 201}, "at most"),
        (FETCH | {"regexes": "a"}, "has no regexes"),
        (FETCH | {"language": "cobol"}, "language is one of: bash"),
        (FETCH | {"language": ["go"]}, "language is one of"),
        ({"patterns": "fetch($$$"}, "in any language: it does not parse"),
        ({"patterns": "$A"}, "would match all code"),
        ({"patterns": "a(); b()", "language": "typescript"}, "in typescript: multiple ast nodes"),
    ],
)
def test_a_bad_guard_is_refused_with_the_cause(fields, cause):
    with pytest.raises(RecallError, match=cause):
        Syntax().validate(fields)


def test_the_library_has_every_language_that_is_offered():
    assert all(searcher._parsed("", name).kind() for name in languages.NAMES)


def test_a_call_and_a_script_are_stopped_and_a_parser_that_aborts_costs_no_other_guard(sandbox):
    sandbox.env["RECALL_LLM"] = "off"
    rule = guarded_rule(sandbox, "go through the client", {"kind": "syntax"} | FETCH)
    guarded_rule(sandbox, "be tidy", {"kind": "syntax", "patterns": "a: b", "language": "yaml"})
    guarded_rule(sandbox, "leave that file alone", {"kind": "path", "paths": "deep.yaml"})
    bad = json.dumps({"kind": "syntax", "patterns": "fetch("})
    assert "does not parse" in sandbox.error("guard", "add", rule.id, "--data", bad)

    def writes(name, text):
        arguments = {"file_path": str(sandbox.project / name), "content": text}
        return send(sandbox, "PreToolUse", tool_name="Write", tool_input=arguments).stop

    assert "add fetch($$$) to a.ts" in writes("a.ts", "fetch(url)")
    assert not writes("a.ts", "api.fetch(url)")
    assert "leave that file alone" in writes("deep.yaml", ABORTS_THE_PARSER + "b:")
    send(sandbox, "PreToolUse", tool_name="Bash", tool_input={"command": "python fix.py"})
    (sandbox.project / "b.ts").write_text("fetch(url)")
    assert "add fetch($$$) to b.ts" in send(sandbox, "Stop").stop


@pytest.mark.parametrize(
    ("fields", "example"),
    [
        (FETCH, ("example.ts", "fetch(x)")),
        (FETCH | {"paths": "web", "except_paths": "web/api"}, ("web/example.ts", "fetch(x)")),
        ({"patterns": "dbg!($A)", "paths": "src/**/*.rs"}, ("src/example.rs", "dbg!(x)")),
        ({"patterns": "fmt.Println($$$)", "language": "go"}, ("example.go", "fmt.Println(x)")),
    ],
)
def test_a_guard_makes_its_own_examples(sandbox, fields, example):
    rule = guarded_rule(sandbox, "be careful", {"kind": "syntax"} | fields)

    [examples] = sandbox.json("guard", "show", rule.id)["examples"]

    assert [(step["path"], step["added"].strip()) for [step] in examples["must_stop"]] == [example]
    assert examples["must_pass"]


def test_a_guard_whose_paths_rule_out_its_language_is_refused(sandbox):
    guard = {"kind": "syntax", "language": "typescript", "paths": "*.py"} | FETCH
    rule = sandbox.remember("be careful").memory

    assert "stops nothing" in sandbox.error("guard", "add", rule.id, "--data", json.dumps(guard))
