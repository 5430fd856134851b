"""Why a command failed. The phrases are Recall's own, because they are shown to agents."""

MEMORY = "it ran out of memory"
CRASH = "it crashed or was killed"
NO_PROGRAM = "the program is not on PATH"
NO_LIBRARY = "a system library or header was missing"
NO_MODULE = "a module was missing"
NO_DISPLAY = "there was no display or terminal"
PORT_TAKEN = "the port was in use"
CERTIFICATE = "a certificate was not trusted"
BUSY = "the network or a lock was unavailable"
NO_SERVICE = "a service could not be reached"
DENIED = "access was denied"
NO_TASK = "there is no such task or subcommand"
USAGE = "the arguments were not accepted"
NO_PACKAGE = "a package could not be found or built"
VERSION = "versions or platforms did not match"
NO_SETTING = "a setting was missing"
LIMIT = "a time or resource limit was reached"
NO_FILE = "a file was missing"
TEST = "a test failed"
CODE = "the code did not compile or pass a check"

#: These are usually fixed by editing files, even if the command also changed.
IN_THE_CODE = (TEST, CODE)

# The first cause whose sign appears wins: a test that fails for lack of a database is about the database.
_SIGNS = {
    MEMORY: "out of memory|outofmemory|memoryerror|heap limit|heap space|cannot allocate memory|oomkilled"
    "|allowed memory size|killed signal",
    CRASH: "segmentation fault|core dumped|bus error|sigsegv|sigkill|signal: killed|illegal instruction",
    NO_PROGRAM: "command not found|is not recognized as|not found in $path|not found in path|error 127",
    NO_LIBRARY: "shared librar|shared object|library not |cannot find -l|undefined reference|pkg-config"
    "|.h: no such file|.h' file not found|undefined symbol",
    NO_MODULE: "no module named|modulenotfound|cannot find module|module_not_found|cannot load such file"
    "|classnotfound|noclassdeffound|could not find gem|no package called|cannot find package",
    NO_DISPLAY: "$display|open display|x server|not a tty|not a terminal|inappropriate ioctl",
    PORT_TAKEN: "already in use|eaddrinuse|already allocated",
    CERTIFICATE: "certificate|x509",
    BUSY: "handshake timeout|read timed out|connection timed out|i/o timeout|etimedout|econnreset|eai_again"
    "|connection reset|temporary failure|temporarily unavailable|service unavailable|bad gateway"
    "|gateway time|too many requests|toomanyrequests|rate limit|could not get lock|index.lock|socket hang up"
    "|could not resolve host|network is unreachable|try again later|early eof|socket timeout|network error"
    "|internal server error\n|error: 50|network connection|network timeout",
    NO_SERVICE: "connection refused|econnrefused|can't connect|cannot connect|could not connect"
    "|unable to connect|failed to connect|was refused",
    DENIED: "permission denied|eacces|not permitted|access denied|accessdenied|unauthorized|forbidden"
    "|authentication failed|locate credentials",
    NO_TASK: "missing script|no rule to make target|unknown command|no such command|no such subcommand"
    "|unrecognized subcommand|is not a git command|not found in root project|know how to build task"
    '|error command "|does not contain recipe',
    USAGE: "unknown option|unknown flag|unrecognized option|unrecognized argument|invalid option|usage:"
    "|illegal option|unexpected argument|no such option|flag provided but|unknown shorthand|must specify"
    "|arguments are required|missing argument|missing required|please specify|could not determine which",
    NO_PACKAGE: "no matching distribution|no matching version|unable to locate package|no such package"
    "|failed to build `|failed building wheel|no available formula|no installation candidate|gyp err"
    "|no match for argument|subprocess-exited-with-error|e404|metadata-generation|manifest unknown",
    VERSION: "eresolve|unsupported|not supported|incompatible|requires python|requires node|version mismatch"
    "|exec format error|no match for platform|no matching manifest|invalid source release|your ruby version"
    "|invalid target release|externally-managed|requires rustc|requires go",
    NO_SETTING: "environment variable|is not set|must be set|not configured|improperlyconfigured"
    "|required variable|no configuration file",
    LIMIT: "too many open files|emfile|no space left|enospc|timed out|timeout of|exceeded timeout|deadlock",
    NO_FILE: "no such file|enoent|filenotfound|file not found|directory not found|file does not exist"
    "|could not open|can't open|cannot open|cannot stat|did not match any file",
    TEST: "assertion|--- fail|test failed|tests failed|failed tests|test result: failed|\nfailed test",
    CODE: "syntaxerror|syntax error|error ts|error[e|error cs|could not compile|compilation fail|nameerror"
    "|compilation error|typeerror|attributeerror|referenceerror|cannot find symbol|undefined: |parse error"
    "|undeclared|not declared|error: expected|zerodivision|indexerror|panicked at|would reformat",
}
_BY_EXIT_CODE = {124: LIMIT, 126: DENIED, 127: NO_PROGRAM, 134: CRASH, 137: CRASH, 139: CRASH}


def cause_in(text: str) -> str:
    """Return the cause that a command's output shows, or an empty string."""
    lowered = f"\n{text.lower()}\n"
    return next((cause for cause in _SIGNS if shows(cause, lowered)), "")


def cause_of_exit(exit_code: int | None) -> str:
    return _BY_EXIT_CODE.get(exit_code or 0, "")


def shows(cause: str, lowered: str) -> bool:
    """True if the lower-cased text has one of the cause's signs."""
    return cause in _SIGNS and any(sign in lowered for sign in _SIGNS[cause].split("|"))
