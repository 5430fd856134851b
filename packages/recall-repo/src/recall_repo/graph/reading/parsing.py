"""Deciding whether a file's content is worth reading, and parsing it."""

import codecs
import importlib
import io
import re
import time
import tokenize
from functools import cache

from tree_sitter import Language, Parser, Tree

from recall_repo.graph.languages import SETTINGS, language_of
from recall_repo.graph.outline import Outline
from recall_repo.graph.reading.compiled import GoReader, JavaReader, RustReader
from recall_repo.graph.reading.javascript import JavaScriptReader
from recall_repo.graph.reading.python import PythonReader
from recall_repo.graph.reading.reader import Reader
from recall_repo.graph.reading.settings import read_settings

_GRAMMARS: dict[str, tuple[str, str, type[Reader]]] = {
    "python": ("tree_sitter_python", "language", PythonReader),
    "javascript": ("tree_sitter_javascript", "language", JavaScriptReader),
    "typescript": ("tree_sitter_typescript", "language_typescript", JavaScriptReader),
    "tsx": ("tree_sitter_typescript", "language_tsx", JavaScriptReader),
    "go": ("tree_sitter_go", "language", GoReader),
    "rust": ("tree_sitter_rust", "language", RustReader),
    "java": ("tree_sitter_java", "language", JavaReader),
}
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
_GENERATED_NAME = re.compile(r"(_pb2(_grpc)?\.pyi?|\.pb(\.gw)?\.go|[._]generated\.\w+|_pb\.js)$")
_GENERATED_HEADER = re.compile(
    r"(?im)^[ \t]*(#|//|/?\*|\"\"\").*(@generated\b|generated\b.*\bdo not (edit|modify)"
    r"|\bdo not (edit|modify)\b.*generated"
    r"|this (file|code) (is|was|has been) (auto-?|automatically )generated)"
)
_HEADER_LENGTH = 1000
_MINIFIED_LINE = 500
_MAX_INDENTS = 200
_PARSE_SECONDS = 5
_CHUNK = 4096
_ALWAYS_QUICK = 32 * 1024


def outline_of(path: str, content: bytes) -> Outline | str:
    """The outline, or the reason for skipping the file."""
    language, text = language_of(path) or "", _decoded(path, content)
    if language == SETTINGS:
        return read_settings(path, text)
    if "\0" in text[:8000]:
        return "binary"
    if _GENERATED_NAME.search(path) or _GENERATED_HEADER.search(text[:_HEADER_LENGTH]):
        return "generated"
    is_dense = len(text) > _MINIFIED_LINE * (text.count("\n") + 4)
    if language == "javascript" and (is_dense or re.search(r"[.-]min\.\w+$", path)):
        return "minified"
    # The grammar keeps its open indents in a buffer of fixed size.
    is_too_deep = language == "python" and len(set(re.findall(r"(?m)^[ \t]+", text))) > _MAX_INDENTS
    if is_too_deep or not (tree := _parse(language, text.encode(errors="replace"))):
        return "too_complex"
    outline = _GRAMMARS[language][2]().read(tree.root_node)
    outline.is_entry_point |= path.endswith("__main__.py") or (text[:3] == "#!/" and language != "python")
    return outline


def _decoded(path: str, content: bytes) -> str:
    encoding = next((name for mark, name in _MARKS if content.startswith(mark)), "utf-8")
    try:
        if encoding == "utf-8" and path.endswith(".py"):
            encoding = tokenize.detect_encoding(io.BytesIO(content).readline)[0]
        text = content.decode(encoding, errors="replace")
    except (SyntaxError, LookupError, ValueError):
        text = content.decode(errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _parse(language: str, source: bytes) -> Tree | None:
    """Recovering from errors can take minutes on text that is not code. The input then ends early."""
    deadline = time.thread_time() + _PARSE_SECONDS

    def read(offset: int, _point: object) -> bytes:
        return b"" if time.thread_time() > deadline else source[offset : offset + _CHUNK]

    parser = Parser(_grammar(language))
    if len(source) < _ALWAYS_QUICK:
        return parser.parse(source)
    tree = parser.parse(read)
    if time.thread_time() > deadline:
        return None
    # Again from the bytes, reusing every node: a node's text is far quicker to get from those.
    return parser.parse(source, tree)


@cache
def _grammar(language: str) -> Language:
    module, function, _ = _GRAMMARS[language]
    return Language(getattr(importlib.import_module(module), function)())
