"""The code graph on Django's and RxJS's source packages, which are fetched into .cache/graph/.

Run from tests/: python -m benchmarks.graph [speed] [python] [typescript]

Precision is judged on a seeded sample of the calls not marked ambiguous. A call is right if jedi, or the
TypeScript compiler, takes a name on its line to the same definition.
"""

import ast
import json
import os
import random
import subprocess
import sys
import tarfile
import time
from collections import Counter
from pathlib import Path

from recall_core import Recall
from recall_repo.graph.index import opened
from support.sandbox import BIN

CACHE = Path(__file__).parents[2] / ".cache" / "graph"
ENVIRON = os.environ | {"RECALL_HOME": str(CACHE / "home")}
SAMPLE = 200
PIP = [sys.executable, "-m", "pip", "-q"]
TYPESCRIPT_ORACLE = """
const ts = require(process.argv[1]), calls = JSON.parse(require("fs").readFileSync(0));
const options = {target: ts.ScriptTarget.ESNext, moduleResolution: 2};
const program = ts.createProgram(calls.map(call => call[0]), options);
const checker = program.getTypeChecker();
const line = node => node.getSourceFile().getLineAndCharacterOfPosition(node.getStart()).line + 1;
console.log(JSON.stringify(calls.map(([path, row, target, start, end]) => {
  const found = [];
  (function visit(node) {
    if ((ts.isCallExpression(node) || ts.isNewExpression(node)) && line(node) == row) {
      let symbol = checker.getSymbolAtLocation(node.expression);
      if (symbol && symbol.flags & ts.SymbolFlags.Alias) symbol = checker.getAliasedSymbol(symbol);
      found.push(...(symbol?.declarations ?? []));
    }
    ts.forEachChild(node, visit);
  })(program.getSourceFile(path));
  const same = node => node.getSourceFile().fileName == target && line(node) >= start && line(node) <= end;
  return found.some(same) ? "right" : found.length ? "differs" : "no answer";
})));
"""


def package(archive, fetch, inner):
    folder = CACHE / f"{archive}.d"
    if not (CACHE / archive).exists():
        subprocess.run(fetch, cwd=CACHE, check=True)
    if not folder.exists():
        with tarfile.open(CACHE / archive) as tar:
            tar.extractall(folder, filter="data")
        subprocess.run(["git", "init", "-q", folder / inner], check=True)
    return folder / inner


def django():
    fetch = [*PIP, "download", "--no-deps", "--no-binary", "django", "django==5.2.7"]
    return package("django-5.2.7.tar.gz", fetch, "django-5.2.7")


def from_npm(name, version):
    return package(f"{name}-{version}.tgz", ["npm", "pack", "-s", f"{name}@{version}"], "package")


def graph_of(root):
    recall = Recall(ENVIRON)
    return opened(recall, recall.project(root))


def timed(label, root):
    start = time.monotonic()
    argv = [BIN / "recall", "graph", "trace", "--symbol", "get_object_or_404", "--root", root]
    _, status, used = os.wait4(subprocess.Popen(argv, env=ENVIRON, stdout=subprocess.DEVNULL).pid, 0)
    assert status == 0
    wall, cpu = time.monotonic() - start, used.ru_utime + used.ru_stime
    print(f"{label}: {wall:.2f} s, {cpu:.2f} s of CPU, {used.ru_maxrss // 1024} MB", flush=True)


def speed():
    root = django()
    for file in CACHE.glob("home/cache/graph/*"):
        file.unlink()
    timed("Index", root)
    timed("No change", root)
    file = root / "django/db/models/query.py"
    original = file.read_bytes()
    file.write_bytes(original + b"\ndef added(): return QuerySet()\n")
    timed("One file changed", root)
    file.write_bytes(original)


def sample(graph, prefix):
    """The sure calls made by randomly drawn symbols, one from each."""
    rng, calls = random.Random(1), []
    symbols = [
        s for file in graph.files() if file.path.startswith(prefix) for s in graph.symbols_in(file.path)
    ]
    for symbol in rng.sample(symbols, len(symbols)):
        traced = graph.trace(f"{symbol.path}:{symbol.name}", "callee", 1)
        if sure := [call for call in traced if not call.ambiguous]:
            calls.append(rng.choice(sure))
        if len(calls) == SAMPLE:
            break
    return calls


def report(oracle, calls, verdicts):
    print(oracle, dict(Counter(verdicts)))
    for call, verdict in zip(calls, verdicts, strict=True):
        if verdict != "right":
            print(f"  {verdict}: {call.caller.path}:{call.line} -> {call.callee.path}:{call.callee.name}")


def python():
    root, wanted, found = django(), set(), set()
    with graph_of(root) as graph:
        calls = sample(graph, "")
        for file in root.rglob("*.py"):
            path = file.relative_to(root).as_posix()
            try:
                nodes = ast.walk(ast.parse(file.read_bytes()))
            except SyntaxError:
                continue
            kinds = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
            wanted |= {(path, node.lineno, node.name) for node in nodes if isinstance(node, kinds)}
            found |= {(path, each.line, each.name.rpartition(".")[2]) for each in graph.symbols_in(path)}
    print(f"Definitions: {len(wanted & found):,} of {len(wanted):,}", flush=True)
    if not (CACHE / "jedi").exists():
        subprocess.run([*PIP, "install", "--target", CACHE / "jedi", "jedi==0.19.2"], check=True)
    sys.path.insert(0, str(CACHE / "jedi"))
    report("jedi", calls, [jedi_verdict(root, call) for call in calls])


def jedi_verdict(root, call):
    import jedi

    jedi.settings.cache_directory = str(CACHE / "jedi-cache")
    file, found = root / call.caller.path, set()
    script = jedi.Script(path=file, project=jedi.Project(root, added_sys_path=[str(root / "tests")]))
    for node in ast.walk(ast.parse(file.read_bytes())):
        for callee in [node.func] if isinstance(node, ast.Call) else getattr(node, "decorator_list", []):
            if callee.lineno == call.line and isinstance(callee, ast.Name | ast.Attribute):
                place = (callee.end_lineno, callee.end_col_offset - 1)
                for ask in (lambda *at: script.goto(*at, follow_imports=True), script.infer):
                    found |= {(each.module_path, each.name) for each in ask(*place)}
                    if (root / call.callee.path, call.callee.name.rpartition(".")[2]) in found:
                        return "right"
    return "differs" if found else "no answer"


def typescript():
    root = from_npm("rxjs", "7.8.2")
    with graph_of(root) as graph:
        calls = sample(graph, "src/")
    asked = [
        (str(root / c.caller.path), c.line, str(root / c.callee.path), c.callee.line, c.callee.end_line)
        for c in calls
    ]
    argv = ["node", "-e", TYPESCRIPT_ORACLE, from_npm("typescript", "5.9.3")]
    report("TypeScript", calls, json.loads(subprocess.check_output(argv, input=json.dumps(asked).encode())))


if __name__ == "__main__":
    CACHE.mkdir(parents=True, exist_ok=True)
    parts = {part.__name__: part for part in (speed, python, typescript)}
    for name in sys.argv[1:] or parts:
        parts[name]()
