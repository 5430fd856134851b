"""Reading settings from the environment and `config.toml`, and editing that file. Hooks use a snapshot."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Annotated, Any, NamedTuple, get_args, get_type_hints

import tomlkit
from pydantic import Field, ValidationError, create_model
from pydantic_settings import BaseSettings, EnvSettingsSource, PydanticBaseSettingsSource
from tomlkit.exceptions import TOMLKitError

from recall_core.base.errors import RecallError
from recall_core.base.home import Home, write_atomically
from recall_core.base.records import Record
from recall_core.base.settings import LEGACY_PREFIX, PREFIX, About, Setting, Settings
from recall_core.base.text import decode_text
from recall_core.plugin.manager import Plugins
from recall_core.redaction import redact


class Declaration(NamedTuple):
    """A setting's type, description and default."""

    kind: Any
    about: About
    default: Any


_CORE = {
    name: Declaration(get_args(hint)[0], get_args(hint)[1], getattr(Settings, name))
    for name, hint in get_type_hints(Settings, include_extras=True).items()
    if any(isinstance(argument, About) for argument in get_args(hint))
}

# Ignoring a bad value of one of these could send prompts to a model against the user's wish.
_MODEL_LIMITS = ("llm", "llm_command", "llm_daily_cap")


class Resolution(Record):
    """The values that were read, where each came from, and what was wrong."""

    #: The value of every setting, core's and plugins'.
    values: Mapping[str, Any]
    #: For each setting that is not at its default, the file or variable that set it.
    sources: Mapping[str, str]
    #: A message for each bad value. Such a value is ignored, so that it cannot switch the hooks off.
    problems: tuple[str, ...]

    @property
    def settings(self) -> Settings:
        """The values as a `Settings`."""
        of_plugins = {name: self.values[name] for name in self.sources if name not in _CORE}
        return Settings.from_dict({**self.values, "of_plugins": of_plugins})


class _Validator(BaseSettings):
    """A pydantic model that validates the values it is given, and reads no others."""

    @classmethod
    def settings_customise_sources(
        cls, settings_cls: type[BaseSettings], init_settings: PydanticBaseSettingsSource, *_: Any, **__: Any
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return (init_settings,)


class _Variables(EnvSettingsSource):
    """Reads the variables of a given environment, which need not be this process's."""

    def __init__(self, model: type[BaseSettings], environ: Mapping[str, str], prefix: str) -> None:
        super().__init__(model, env_prefix=prefix)
        self.env_vars = {name.lower(): value for name, value in environ.items() if value}


class Configuration:
    """Reads and edits core's settings and those of the given plugins."""

    def __init__(self, home: Home, plugins: Plugins) -> None:
        self._home = home
        self.declared = dict(_CORE)
        self._file_only: set[str] = set()
        for plugin, settings in plugins.ask_for_many("register_settings", Setting):
            for each in settings:
                about = About(each.help, minimum=each.minimum, pattern=each.pattern, legacy=each.legacy)
                if each.name in self.declared or each.name != _normalise(each.name) or each.name == "home":
                    plugins.fail(
                        plugin, "register_settings", f"the name {each.name} is taken or not snake_case"
                    )
                else:
                    self.declared[each.name] = Declaration(type(each.default), about, each.default)
                    if each.file_only:
                        self._file_only.add(each.name)
        # A key in the file may be that of a plugin which is turned off or broken.
        self._knows_every_name = all(plugin.hooks is not None for plugin in plugins.installed)
        fields: dict[str, Any] = {
            name: (Annotated[kind, Field(ge=about.minimum, pattern=about.pattern)], default)
            for name, (kind, about, default) in self.declared.items()
        }
        self._model = create_model("Settings", __base__=_Validator, **fields)

    def resolve(self, environ: Mapping[str, str]) -> Resolution:
        """Read every setting. `RECALL_NAME` wins over `CLAUDE_RECALL_NAME`, which wins over the file."""
        values = {name: declaration.default for name, declaration in self.declared.items()}
        problems, sources, from_file = [], {}, []
        try:
            from_file = [(str(self._home.config), key, value) for key, value in self._read().unwrap().items()]
        except RecallError as error:
            problems.append(f"{error} Until then, new memories wait in review and no model is asked.")
            values |= {"review": "all", "llm": "off"}  # The file may have asked for these.
        has_bad_model_limit = False
        for source, key, value in [*from_file, *self._variables(environ)]:
            try:
                if self._knows_every_name or _normalise(key) in self.declared:
                    name = self.name_of(key)
                    values[name], sources[name] = self._validate(name, value), source
            except RecallError as error:
                problem = f"{source}: {error}"
                if _normalise(key) in _MODEL_LIMITS:
                    has_bad_model_limit = True
                    problem += " Until then, no model is asked."
                problems.append(problem)
        if has_bad_model_limit:
            values["llm"] = "off"
        return Resolution(values=values, sources=sources, problems=tuple(problems))

    def name_of(self, key: str) -> str:
        """Return the setting that `key` spells, such as `RECALL_REVIEW`. Raises `RecallError` if none."""
        name = _normalise(key)
        if name not in self.declared:
            raise RecallError(
                f"There is no setting named {redact(key)!r}. Use one of: {', '.join(self.declared)}."
            )
        return name

    def set(self, key: str, value: str) -> None:
        """Validate a value and write it to `config.toml`."""
        name, document = self.name_of(key), self._read()
        spelling = next((present for present in document if _normalise(present) == name), name)
        document[spelling] = self._validate(name, value)
        self._write(document)

    def unset(self, key: str) -> None:
        """Remove a key from `config.toml`. It need not be a setting, so a misspelt one can be removed."""
        document = self._read()
        spellings = [present for present in document if _normalise(present) == _normalise(key)]
        if not spellings:
            self.name_of(key)  # This raises if there is no such setting.
        for spelling in spellings:
            del document[spelling]
        self._write(document)

    def _variables(self, environ: Mapping[str, str]) -> Iterator[tuple[str, str, Any]]:
        for prefix in (LEGACY_PREFIX, PREFIX):
            for name, value in _Variables(self._model, environ, prefix)().items():
                if name not in self._file_only and (prefix == PREFIX or self.declared[name].about.legacy):
                    yield prefix + name.upper(), name, value

    def _validate(self, name: str, value: Any) -> Any:
        if name == "disable_plugins" and isinstance(value, list):  # TOML's own way to write several names
            value = ",".join(map(str, value))
        if isinstance(value, str):
            if redact(value) != value:
                raise RecallError(
                    f"The value of {name} looks like a credential. Name a $VARIABLE in its place."
                )
            is_choice = bool(get_args(self.declared[name].kind))
            value = value.strip().lower() if is_choice else value.strip()
        try:
            return getattr(self._model(**{name: value}), name)
        except ValidationError as error:
            expected = error.errors()[0]["msg"].replace("Input should", "It should").partition(", unable")[0]
            if self.declared[name].about.pattern:
                expected = self.declared[name].about.help.rstrip(".")
            raise RecallError(f"{name} cannot be {redact(repr(value))}. {expected}.") from None

    def _read(self) -> tomlkit.TOMLDocument:
        path = self._home.config
        try:
            return tomlkit.parse(decode_text(path.read_bytes()))
        except (FileNotFoundError, NotADirectoryError):
            return tomlkit.document()
        except (OSError, UnicodeDecodeError, TOMLKitError) as error:
            cause = str(error).replace("character: '\\x00'", "end of file")  # tomlkit marks it with a NUL.
            raise RecallError(f"{path} cannot be read as TOML ({cause}). Fix or remove it.") from None

    def _write(self, document: tomlkit.TOMLDocument) -> None:
        write_atomically(self._home.config.resolve(), document.as_string().encode(), durable=True)


def _normalise(key: str) -> str:
    return key.strip().lower().replace("-", "_").removeprefix(PREFIX.lower())
