"""The manifests of other languages. Their tools have usual commands, which any other source outranks."""

import re
from collections.abc import Iterator
from functools import partial

from recall_repo.facts.findings import Authority, Finding, listed
from recall_repo.facts.parsing import from_json, from_toml, from_xml, string, strings, table
from recall_repo.facts.purposes import from_tasks
from recall_repo.facts.tree import Source

_COMPILER = "build/plugins/plugin[{*}artifactId='maven-compiler-plugin']/configuration"
_JAVA_VERSIONS = (
    *(f"properties/{name}" for name in ("maven.compiler.release", "java.version", "maven.compiler.source")),
    *(f"{_COMPILER}/{name}" for name in ("release", "source")),
)


def cargo(source: Source) -> Iterator[Finding]:
    data, found = from_toml(source.text()), partial(Finding, language="Rust")
    members = strings(data, "workspace", "members")
    scope = " --workspace" if members else ""
    yield from _usual(
        "Rust",
        "cargo",
        test=f"cargo test{scope}",
        build="cargo build",
        lint="cargo clippy",
        format="cargo fmt",
    )
    yield found("workspace", listed(members))
    for package in (table(data, "package"), table(data, "workspace", "package")):
        yield found("description", " ".join(string(package, "description").split()).rstrip("."))
        if version := string(package, "rust-version"):
            yield found("runtime", f"Rust >={version}")


def go(source: Source) -> Iterator[Finding]:
    has_linter = any(source.has(f".golangci.{ending}") for ending in ("yml", "yaml", "toml"))
    lint = "golangci-lint run" if has_linter else "go vet ./..."
    yield from _usual(
        "Go", "Go modules", test="go test ./...", build="go build ./...", lint=lint, format="go fmt ./..."
    )
    yield from _runtime("Go", "Go >=", r"(?m)^[ \t]*go[ \t]+(\d[\w.]*)", source.text())


def maven(source: Source) -> Iterator[Finding]:
    project, tool = from_xml(source.text()), "./mvnw" if source.has("mvnw") else "mvn"
    found = partial(Finding, language="Java")
    yield from _usual("Java", "Maven", test=f"{tool} test", build=f"{tool} package")
    yield found("description", " ".join(project.findtext("{*}description", "").split()).rstrip("."))
    yield found("workspace", listed([each.text or "" for each in project.iterfind("{*}modules/{*}module")]))
    for place in _JAVA_VERSIONS:
        if (version := project.findtext("{*}" + place.replace("/", "/{*}"), "").strip())[:1].isdigit():
            yield found("runtime", f"Java {version}")


def gradle(source: Source) -> Iterator[Finding]:
    tool = "./gradlew" if source.has("gradlew") else "gradle"
    yield from _usual("Java", "Gradle", test=f"{tool} test", build=f"{tool} build")
    version = r"(?:JavaLanguageVersion\.of\(|jvmToolchain\(|sourceCompatibility ?= ?\D{0,22})(\d[\d._]*)"
    yield from _runtime("Java", "Java ", version, source.text())


def gemfile(source: Source) -> Iterator[Finding]:
    text = source.text()
    gems = set(re.findall(r"""(?m)^[ \t]*gem[ (]+["']([a-z]+)""", text))
    rake = "bundle exec rake test" if source.has("Rakefile") else ""
    test = "bundle exec rspec" if "rspec" in gems else "bin/rails test" if "rails" in gems else rake
    lint = "bundle exec rubocop" if "rubocop" in gems else ""
    yield from _usual("Ruby", "Bundler", install="bundle install", test=test, lint=lint)
    yield Finding("framework", listed(sorted(gems & {"rails", "sinatra", "jekyll"})), language="Ruby")
    yield from _runtime("Ruby", "Ruby ", r"""(?m)^ruby[ (]+["']([^"'\n]+)""", text)


def composer(source: Source) -> Iterator[Finding]:
    data = from_json(source.text())
    test = "vendor/bin/phpunit" if "phpunit/phpunit" in table(data, "require-dev") else ""
    yield from _usual("PHP", "Composer", install="composer install", test=test)
    scripts = {name: "\n".join(strings(body)) for name, body in table(data, "scripts").items()}
    yield from from_tasks(scripts, "composer run {}".format, Authority.DECLARED, "PHP")
    yield Finding("description", string(data, "description").rstrip("."), language="PHP")
    if version := string(data, "require", "php"):
        yield Finding("runtime", f"PHP {version}", language="PHP")


def dotnet(source: Source) -> Iterator[Finding]:
    yield from _usual(".NET", "NuGet", install="dotnet restore", test="dotnet test", build="dotnet build")
    yield from _runtime(
        ".NET", ".NET ", r"<TargetFrameworks?>(?:[^<]{0,200}?;)??net(\d+\.\d+)", source.text()
    )


def other(source: Source) -> Iterator[Finding]:
    if source.name == "mix.exs":
        yield from _usual("Elixir", "Mix", install="mix deps.get", test="mix test", format="mix format")
        yield from _runtime("Elixir", "Elixir ", r'\belixir: "([^"\n]+)"', source.text())
    elif source.name == "Package.swift":
        yield from _usual("Swift", "SwiftPM", test="swift test", build="swift build")
    elif source.name == "pubspec.yaml":
        tool = "flutter" if "sdk: flutter" in source.text() else "dart"
        yield from _usual(
            "Dart", "pub", install=f"{tool} pub get", test=f"{tool} test", lint=f"{tool} analyze"
        )
    else:
        has_tests = re.search(r"(?im)^[ \t]*(?:enable_testing|include ?\( ?CTest ?\))", source.text())
        test = "ctest --test-dir build" if has_tests else ""
        yield from _usual("C/C++", "", build="cmake -B build && cmake --build build", test=test)


def _usual(language: str, manager: str, **commands: str) -> Iterator[Finding]:
    yield Finding("package_manager", manager, language=language)
    for purpose, command in commands.items():
        yield Finding(f"{purpose}_command", command, Authority.USUAL, language)


def _runtime(language: str, name: str, pattern: str, text: str) -> Iterator[Finding]:
    if version := re.search(pattern, text):
        yield Finding("runtime", name + version[1].replace("_", "."), language=language)
