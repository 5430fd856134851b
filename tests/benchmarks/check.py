"""`recall check` on 1,000 of Django's files, against 200 guards. Start-up is included.

Run from tests/: python -m benchmarks.check [FOLDER]

Without a folder of Django's source, its package is fetched as for the graph's benchmark.
"""

import json
import random
import re
import resource
import statistics
import sys
import tempfile
import time
from pathlib import Path

from benchmarks import graph
from support.checkout import Checkout, rule_file
from support.sandbox import BIN, Sandbox

FILES = 1000
COMMITS = 20
RUNS = 3
LIMIT_SECONDS = 3

GLOBS = """
    dist build vendor node_modules *.min.js *.pem *.key .env .env.* *.sqlite3 *.pyc __pycache__ *.orig *.rej
    .DS_Store *.log coverage htmlcov .tox *.egg-info uv.lock poetry.lock package-lock.json *.mo *.so *.zip
    *.tar.gz secrets terraform/state *.tfstate .idea .vscode generated *_pb2.py *.snap docs/_build LICENSE
    .github/workflows CODEOWNERS **/migrations/0001_* django/conf/locale/*/formats.py *.bak *.swp tmp
    django/contrib/admin/static/admin/js/vendor scratch_* *.ipynb fixtures/*.sql Dockerfile db/backends/oracle
"""
NAMED_FOLDERS = "django/core django/db django/forms django/http django/utils"
PATTERNS = """
    print(|breakpoint(|pdb.set_trace(|import pdb|import ipdb|eval(|exec(|os.system(|shell=True|pickle.loads(
    yaml.load(|verify=False|import requests|import urllib2|import six|from * import \\*|except:|time.sleep(
    datetime.utcnow(|datetime.now(|mark_safe(|csrf_exempt|.extra(|.raw(|RawSQL(|hashlib.md5(|hashlib.sha1(
    random.random(|tempfile.mktemp(|assertEquals(|assertNotEquals(|ugettext|force_text|smart_text|is_ajax(
    NullBooleanField|unique_together|DEBUG = True|sys.exit(|sys.path.insert(|^global|import mock|logger.warn(
    os.path.join(|typing.List|Optional[|== None|== True|unittest.skip(|console.log(|debugger|innerHTML|alert(
    document.write(|as any|@ts-ignore|!important|__import__(|os.popen(|import pytz
"""
IN_COMMENTS = "FIXME|XXX|HACK|type: ignore|noqa|pylint: disable|pragma: no cover|whitelist|blacklist|fmt: off"
REGEXES = (
    *(r"AKIA[0-9A-Z]{16}", r"-----BEGIN [A-Z ]*PRIVATE KEY", r"(?i)password\s*=\s*['\"]\w+", "<emoji>"),
    *(r"[ \t]+$", r"^\t", r"^.{120,}$", r"^<{7} ", r"http://[a-z]+\.internal", r"\bclass [a-z]\w*[(:]"),
    *(r"def \w+\(.*=\s*\[\]", r"except \w+:\s+pass", r"^from \.\.\.", r"\bTODO\b[^(]", r"ghp_\w{36}"),
    *(r"\b\d{1,3}(\.\d{1,3}){3}\b", r"execute\(f['\"]", r"/home/\w+/", r"lambda \w+: \w+\(\w+\)$"),
)
SYNTAX = """
    open($A)|eval($$$)|print($$$)|$A == None|len($A) == 0|type($A) == $B|dict()|os.getenv($A)|requests.get($A)
    subprocess.call($$$)|$A.has_key($B)|raise Exception($$$)|assert False|range(len($A))
    $Q.objects.all().count()
    logging.info($$$)|json.loads($A.read())|isinstance($A, type(None))|exit($$$)|datetime.today()
"""
IN_MESSAGES = "WIP|do not merge|Co-authored-by|Generated with|tmp|oops|asdf|fixme|skip ci|typo|misc|stuff"
IN_WORDS = (
    *(f"Never edit {each} by hand" for each in ("api/schema/", "locale/", "third_party/", "assets/", "out/")),
    *(f"Never use {each}()" for each in ("input", "locals", "vars", "os.fork", "gc.disable")),
    *(f"Don't import {each}" for each in ("simplejson", "nose", "imp", "distutils")),
    *("Use conventional commits", "No emoji in commit messages", "Keep commit subjects under 72 characters"),
)


def listed(text):
    return [each.strip() for each in text.strip().replace("\n", "|").split("|")]


def said(guard):
    [subject] = next(guard[key] for key in ("patterns", "regexes", "required", "paths") if key in guard)
    return f"{'Always use' if 'required' in guard else 'Never use'} {subject}"


def rules():
    """60 path, 100 content, 20 syntax and 20 message guards, of which 17 are given only in words."""
    everywhere = ["code", "strings", "comments"]
    places = [{}, {"paths": ["*.py"]}, {"paths": ["django"], "except_paths": ["tests", "migrations"]}]
    named = {"kind": "path", "access": ["create"], "required": ["<snake_case>"]}
    guards = [
        *({"kind": "path", "paths": [each]} for each in GLOBS.split()),
        *(named | {"paths": [each]} for each in NAMED_FOLDERS.split()),
        *(
            {"kind": "content", "patterns": [each], **places[n % 3]}
            for n, each in enumerate(listed(PATTERNS))
        ),
        *(
            {"kind": "content", "patterns": [each], "look_in": ["comments"], "ignore_case": True}
            for each in listed(IN_COMMENTS)
        ),
        *({"kind": "content", "regexes": [each], "look_in": everywhere} for each in REGEXES),
        *({"kind": "content", "required": ["import"], "paths": [each]} for each in ("models.py", "views.py")),
        *({"kind": "syntax", "patterns": [each], "language": "python"} for each in listed(SYNTAX)),
        *({"kind": "message", "parts": ["commit"], "patterns": [each]} for each in listed(IN_MESSAGES)),
        *({"kind": "message", "parts": ["subject"], "regexes": [each]} for each in (r"\.$", r"^\s", "!!")),
        *({"kind": "message", "parts": ["branch"], "required": [each]} for each in ("/", "<kebab-case>")),
    ]
    scopes = [{"folder": "django/db"}, {"folder": "tests"}, *[{}] * 18]
    tables = [{"text": said(each), "guards": [each], **scopes[n % 20]} for n, each in enumerate(guards)]
    assert len(tables) + len(IN_WORDS) == 200, len(tables)
    return rule_file(**{f"rule-{n}": each for n, each in enumerate([*tables, *IN_WORDS])})


def timed(sandbox, label, *arguments, has_home=True):
    """Print the median of a few runs, and return whether it is within the limit."""
    walls, cpus = [], []
    for run in range(RUNS):
        env = {} if has_home else {"RECALL_HOME": str(sandbox.root / f"empty-{run}")}
        before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
        done = sandbox.run([BIN / "recall", "check", *arguments, "--format", "json"], env=env)
        walls.append(time.monotonic() - start)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        cpus.append(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)
    found, wall = json.loads(done.stdout), statistics.median(walls)
    assert (done.returncode, found["files"], found["errors"]) == (1, FILES, []), done.stderr
    counts = f"{len(found['checked'])} | {len(found['violations']):,}"
    print(f"| {label} | {counts} | {wall:.2f} s | {statistics.median(cpus):.2f} s |", flush=True)
    return wall < LIMIT_SECONDS


def main(source):
    chance = random.Random(1)
    paths = sorted(each for each in source.rglob("*.py") if each.stat().st_size > 200)
    files = {str(each.relative_to(source)): each.read_text() for each in chance.sample(paths, FILES)}
    # An edit puts up to 30 lines of real code between two definitions, and changes up to three names.
    blocks = [each for text in files.values() for each in text.split("\n\n\n")[1:] if each.count("\n") < 30]
    edited = {}
    for name, text in files.items():
        parts = text.split("\n\n\n")
        parts.insert(chance.randint(1, len(parts)), chance.choice(blocks))
        lines = "\n\n\n".join(parts).split("\n")
        for at in chance.choices(range(len(lines)), k=3):
            lines[at] = re.sub(r"\b[a-z]+_[a-z_]+", r"\g<0>_2", lines[at], count=1)
        edited[name] = "\n".join(lines)
    print(f"{FILES:,} files, {sum(map(len, files.values())) / 1e6:.1f} MB\n")
    print("| Change | Rules | Violations | Time | CPU |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        sandbox = Sandbox(Path(folder), starts_warm=False)
        write = Checkout(sandbox.project, {}).write

        def commit(changes):
            write(changes)
            sandbox.git("add", "-A")
            sandbox.git("commit", "-qm", "feat: more code")

        commit({"recall.toml": rules()})
        sandbox.recall("check")
        write(files)
        timed(sandbox, "All the files new")
        commit({})
        write(edited)
        results = [timed(sandbox, "Edited")]
        sandbox.git("add", "-A")
        results.append(timed(sandbox, "Edited, `--staged`", "--staged"))
        sandbox.git("reset", "-q", "--hard")
        sandbox.git("switch", "-qc", "feature/edits")
        for start in range(COMMITS):
            commit(dict(list(edited.items())[start::COMMITS]))
        label = f"Edited in {COMMITS} commits, `--since`, with an empty home"
        results.append(timed(sandbox, label, "--since", f"HEAD~{COMMITS}", has_home=False))
    return all(results)


if __name__ == "__main__":
    if not sys.argv[1:]:
        graph.CACHE.mkdir(parents=True, exist_ok=True)
    sys.exit(0 if main(Path(sys.argv[1]) if sys.argv[1:] else graph.django()) else 1)
