"""Reading recall.toml, and changing it without disturbing what people wrote."""

import os
import random
import re
import tomllib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recall_core import RecallError, checked_guard
from recall_team import entries, layout, rule_file, trusting
from recall_team.entries import Entry, parse
from recall_team.rule_file import changed

NPM = {"kind": "command", "programs": ["npm"], "examples": {"must_stop": ["npm i"]}}
YARN = {"kind": "command", "programs": ["yarn"]}
BY_HAND = '''\
# Ours. [rules.not-one]
version = 1  # do not change

# Agreed in May.
  [rules.deploys]  # the old one
    text = """Leave deploys to CI.
[rules.nor-this]
# d
"""
    mode = 'always'  # no exceptions

    [[rules.deploys.guards]]
      kind = "command"
      programs = [
        "make",  # and nothing else ]
      ]
      subcommand = "deploy"

  [rules."tabs"]
    text = "Indent with tabs."
    # to be discussed
'''


def rule(name, **fields):
    return Entry(name, f"About {name}.", **fields)


def contents(data):
    return {each.name: each.content for each in parse(data)}


def test_the_manuals_example_is_valid():
    manual = (Path(__file__).parents[2] / "docs/team.md").read_text()
    found = parse(re.search(r"```toml\n(.*?)```", manual, re.DOTALL)[1].encode())

    assert [each.guards is None for each in found] == [True, False]


def test_entries_have_their_lines_whatever_strings_and_comments_hold():
    assert [(each.name, each.line, each.guard_lines) for each in parse(BY_HAND.encode())] == [
        ("deploys", 5, [12]),
        ("tabs", 19, []),
    ]


def test_a_fingerprint_follows_the_content_and_not_the_layout():
    one = b'[rules.a]\ntext = "x y"\nguards = [{kind="command", programs="npm"}, {kind="path", paths="d"}]'
    other = b"""# c\r\n[rules.b]\r\nmode='ask'\r\ntext='x y' # c\r
        [[rules.b.guards]]\r\npaths=["d"]\r\nkind="path"
        [[rules.b.guards]]\nkind="command"\nprograms=["npm"]\nasks=false"""
    [entry] = parse(one)
    changes = {
        "text": "x",
        "mode": "off",
        "folder": "",
        "guards": [],
        "source": "A.md",
        "until": "2030-01-01",
    }

    assert entry.fingerprint == parse(other)[0].fingerprint
    assert len({entry.fingerprint, *(entry._replace(**{k: v}).fingerprint for k, v in changes.items())}) == 7


GUARD = 'text = "x"\n\n[[rules.a.guards]]\n'


@pytest.mark.parametrize(
    ("body", "line", "cause"),
    [
        ('text = "open', 3, "not TOML"),
        ('text = """open\n\n', 3, "not TOML"),
        ('<<<<<<< HEAD\ntext = "x"\n=======\ntext = "y"\n>>>>>>> topic', 3, "conflict marker"),
        ('text = """\n<<<<<<< HEAD\nx\n=======\ny\n>>>>>>> topic\n"""', 4, "conflict marker"),
        ('text = "x"\ntxet = "y"', 4, "Unknown key 'txet'"),
        ("text = 3", 3, "a text in quotes"),
        ('text = " "', 3, "from 1 to 4,000"),
        ('mode = "ask"', 2, "has no text"),
        ('text = "x"\nmode = "never"', 4, "ask, always, off"),
        ('text = "x"\nuntil = "Friday"', 4, "is a day"),
        ('text = "x"\nfolder = "/srv/app"', 4, "not a folder inside"),
        ('text = "x"\nbranch = "a b"', 4, "not a branch"),
        ('text = "x"\nsource = "../AGENTS.md"', 4, "from the repository's root"),
        ('text = "x"\n[rules.a]\ntext = "y"', 4, "Another rule is named a"),
        ('text = "x"\n[rules."b c"]\ntext = "y"', 4, "A rule's name"),
        ('text = "x"\n[settings]\nllm = "api"', 4, "Unknown key 'settings'"),
        ('text = "x"\n[rules.a.guards]\nkind = "path"', 4, "double brackets"),
        (GUARD + 'kind = "content"\npaths = ["src"]\nregexes = ["a(?=b)"]', 8, "RE2"),
        (GUARD + 'kind = "command"\nprograms = ["a"]\nflag = ["-f"]', 8, "has no flag"),
        (GUARD + 'kind = "command"\nflags = ["-f"]', 5, "needs programs"),
        (
            GUARD + 'kind = "path"\npaths = "a"\n[[rules.a.guards]]\nkind = "path"\npaths = [1]',
            10,
            "list of texts",
        ),
        (GUARD + 'kind = "path"\npaths = "a"\nexamples.stops = ["a"]', 8, "must_stop"),
        (GUARD + 'kind = "lines"\nsince = 2026-01-01', 7, "holds only texts"),
    ],
)
def test_a_mistake_names_its_line(body, line, cause):
    for newline in ("\n", "\r\n"):
        with pytest.raises(RecallError, match=rf"^recall\.toml:{line}: .*{re.escape(cause)}"):
            parse(f"version = 1\n[rules.a]\n{body}\n".replace("\n", newline).encode())


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"\nversion = 2\n[anything]\nnew = 1", "recall.toml:2: The file is of version 2.*Upgrade Recall"),
        (b"version = true", "recall.toml:1: The version is a whole number"),
        (b'\n[[rules]]\ntext = "x"', "recall.toml:2: Each rule is a table with a name"),
        (b'[rules.a]\ntext = "caf\xe9"', "recall.toml:2: This is not UTF-8"),
        (b"#" * (entries.MAX_BYTES + 1), "larger than 1 MiB"),
        (b"a = " + b"[" * 5000, "too deeply nested"),
    ],
    ids=range(6),
)
def test_a_file_that_cannot_be_read_says_why(data, message):
    with pytest.raises(RecallError, match=message):
        changed(data, [rule("b")])


def test_a_guard_that_fails_its_proof_names_its_line(sandbox):
    bad = {**YARN, "examples": {"must_stop": ["npm i"]}}
    found = parse(changed(b"version = 1\n", [rule("a", guards=[NPM, bad])]))
    recall = sandbox.open()

    faults = trusting.trust(recall, recall.project(sandbox.project), found)

    assert faults == ['recall.toml:11: The guard does not stop "npm i".']


def test_a_new_file_leaves_defaults_out_and_is_the_same_in_any_order():
    rules = [
        rule("pnpm", guards=[NPM], mode="always", until="2030-01-02"),
        rule("paths"),
        rule("zoo"),
        rule("a"),
    ]
    data = changed(None, rules)

    assert (
        '# p-q\n[rules.paths]\ntext = "About paths."\n\n'
        '[rules.pnpm]\ntext = "About pnpm."\nuntil = 2030-01-02\n'
        'mode = "always"\n\n[[rules.pnpm.guards]]\nkind = "command"\nprograms = ["npm"]\n'
        'examples.must_stop = ["npm i"]\n\n# r\n'
    ) in data.decode()
    for seed in range(10):
        one_by_one = None
        for each in random.Random(seed).sample(rules, len(rules)):
            one_by_one = changed(one_by_one, [each])
        assert one_by_one == data
    assert changed(data, remove=[each.name for each in rules]) == changed(None)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(("mark", "codec"), [("", "utf-8"), ("\ufeff", "utf-8"), ("\ufeff", "utf-16-le")])
@pytest.mark.parametrize("name", ["a", "e", "z"])
def test_adding_and_removing_a_rule_gives_back_the_same_bytes(newline, mark, codec, name):
    data = (mark + BY_HAND.replace("\n", newline)).encode(codec)

    added = changed(data, [rule(name, guards=[YARN])])

    written = f'  [rules.{name}]\n    text = "About {name}."\n\n'
    written += f'    [[rules.{name}.guards]]\n      kind = "command"\n'
    assert written.replace("\n", newline) in added.decode(codec)
    assert f"# Agreed in May.{newline}  [rules.deploys]" in added.decode(codec)
    assert list(contents(added)) == sorted(["deploys", "tabs", name])
    assert changed(added, remove=[name]) == data


def test_an_update_touches_only_the_values_that_change():
    old = parse(BY_HAND.encode())[0]

    new = changed(BY_HAND.encode(), [old._replace(mode="off", branch="main", guards=[*old.guards, YARN])])

    assert new.decode() == BY_HAND.replace(
        "    mode = 'always'  # no exceptions\n", '    mode = "off"  # no exceptions\n    branch = "main"\n'
    ).replace(
        '"deploy"\n',
        '"deploy"\n\n    [[rules.deploys.guards]]\n      kind = "command"\n      programs = ["yarn"]\n',
    )


def test_comments_outlast_the_values_that_they_were_on_and_the_rule_below_them():
    old = parse(BY_HAND.encode())[0]

    emptied = changed(BY_HAND.encode(), [old._replace(mode="ask", guards=[])]).decode()

    assert "# no exceptions" in emptied
    assert "# and nothing else ]" in emptied
    assert "# Agreed in May.\n\n  [rules." in changed(BY_HAND.encode(), remove=["deploys"]).decode()


@pytest.mark.parametrize(
    "text",
    [
        '[rules]\nb = {text = "x"}\nm = {text = "y"}',
        '[rules]\nb.text = "x"\nm.text = "y"\nb.mode = "off"\n',
        'rules.b.text = "x"\nrules.m.text = "y"\n',
        '[rules.b]\ntext = "x"\n[rules.m]\ntext = "y"\n[[rules.b.guards]]\nkind = "path"\npaths = "a"\n',
        '[rules.b]\ntext = "x"\nguards = [{kind = "path", paths = "a"}]\n[rules.m]\ntext = "y"',
        '[rules.m]\ntext = "y"\n[rules.b]\ntext = "x"\n[[rules.b.guards]]\nkind = "path"\npaths = "a"\n'
        '[rules.b.guards.examples]\nmust_stop = ["rm a"]',
    ],
    ids=range(6),
)
def test_other_ways_of_writing_toml_can_be_changed_too(text):
    put = [rule("a"), rule("b", guards=[NPM], folder="web"), rule("c")]

    assert contents(changed(text.encode(), put)) == {"m": {"text": "y"}} | {it.name: it.content for it in put}
    assert contents(changed(text.encode(), remove=["b"])) == {"m": {"text": "y"}}


def test_a_layout_that_cannot_take_a_table_is_refused():
    with pytest.raises(RecallError, match="cannot be changed safely"):
        changed(b'rules = {a = {text = "x"}}', [rule("b")])


TEXTS = st.text(st.sampled_from("a \"'\\\n\r\t#[]=\x7f\x1b\u202e\u2028é数😀"), min_size=1).map(
    lambda it: f"x{it}x"
)
GUARDS = TEXTS.map(lambda it: checked_guard({"kind": "content", "patterns": [it[:90] + "x"] * 2}))
RULES = st.builds(
    Entry,
    name=st.sampled_from(["a", "deploys", "m", "m-2", "tabs", "é"]),
    text=TEXTS,
    mode=st.sampled_from(entries.MODES),
    until=st.sampled_from([None, "", "2030-01-01"]),
    guards=st.none() | st.lists(GUARDS | st.just(NPM), max_size=3, unique_by=str),
    branch=st.sampled_from([None, "main"]),
    **{name: st.just(Entry._field_defaults[name]) for name in ("type", "source", "folder", "guard_lines")},
)


@settings(max_examples=40)
@given(st.sampled_from([b"", BY_HAND.encode()]), st.lists(st.tuples(RULES, st.booleans()), max_size=6))
def test_any_series_of_changes_reads_back(data, steps):
    wanted = {each.name: each.fingerprint for each in parse(data)}
    for entry, is_removed in steps:
        data = changed(data, remove=[entry.name]) if is_removed else changed(data, [entry])
        wanted = {name: it for name, it in wanted.items() if name != entry.name}
        wanted |= {} if is_removed else {entry.name: entry.fingerprint}

        assert {each.name: each.fingerprint for each in parse(data)} == wanted
        assert tomllib.loads(data.decode())["version"] == 1
        assert "\u202e" not in data.decode()


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Never force push to main", "force-push-main-2"),
        ("don't edit `dist/` by hand, ever", "edit-dist-hand"),
        ("Évite les émojis", "evite-les-emojis"),
    ],
)
def test_a_name_comes_from_the_telling_words(text, name):
    assert layout.name_for(text, {"force-push-main"}) == name


def test_texts_without_latin_letters_are_spread_over_the_file():
    assert len({layout.name_for(f"不要{each}", ())[0] for each in "一二三四五六七八"}) > 4


def test_a_link_is_followed_only_inside_the_repository(tmp_path):
    root, outside = tmp_path / "repo", tmp_path / "outside.toml"
    (root / ".git").mkdir(parents=True)
    (inside := root / "rules.toml").write_bytes(b"")
    inside.chmod(0o664)
    for target in (outside, root / ".git/config"):
        (root / "recall.toml").symlink_to(target)
        for act in (entries.read, lambda folder: rule_file.write(folder, b"x")):
            with pytest.raises(RecallError, match="leads out of the repository"):
                act(str(root))
        assert not target.exists()
        (root / "recall.toml").unlink()
    (root / "recall.toml").symlink_to("rules.toml")

    rule_file.write(str(root), b"version = 1\n")

    assert (inside.read_bytes(), inside.stat().st_mode & 0o777) == (b"version = 1\n", 0o664)
    assert sorted(os.listdir(root)) == [".git", "recall.toml", "rules.toml"]


def test_a_named_pipe_is_refused_without_waiting(tmp_path):
    os.mkfifo(tmp_path / "recall.toml")

    with pytest.raises(RecallError, match="not an ordinary file"):
        entries.read(tmp_path)
