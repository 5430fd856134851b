"""Print the hook reference. To update it: .venv/bin/python scripts/hook_reference.py > docs/hooks.md"""

import ast
from pathlib import Path

from recall_core import hookspecs

PREFACE = """# Hook reference

<!-- Generated from hookspecs.py by scripts/hook_reference.py. -->

This page lists every function that a plugin can implement with `@hookimpl`. [Plugins](plugins.md) starts with
a working example, and describes the types. "In the hook" means in the `recall-hook` process, while the agent
waits. "In the worker" means afterwards, in the
[background process](architecture.md#the-journal-and-the-worker) that writes to Recall's database."""


def reference() -> str:
    module = ast.parse(Path(hookspecs.__file__).read_text(encoding="utf-8"))
    _, _, conventions = (ast.get_docstring(module) or "").partition("\n\n")
    parts = [PREFACE, conventions]
    for spec in (node for node in module.body if isinstance(node, ast.FunctionDef) and node.returns):
        signature = f"{spec.name}({ast.unparse(spec.args)}) -> {ast.unparse(spec.returns)}"
        parts += [f"## `{spec.name}`", f"`{signature}`", ast.get_docstring(spec) or ""]
    return "\n\n".join(parts)


if __name__ == "__main__":
    print(reference())
