"""Reading settings from the environment and `config.toml`, and editing that file. Not for the hook path."""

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
from recall_core.base.text import decode
from recall_core.plugin.manager import Plugins
from recall_core.redaction import redact


class Declaration(NamedTuple):
    kind: Any
    about: About
    default: Any


_CORE = {
    name: Declaration(get_args(hint)[0], get_args(hint)[1], getattr(Settings, name))
    for name, hint in get_type_hints(Settings, include_extras=True).items()
    if any(isinstance(argument, About) for argument in get_args(hint))
}

# Passing over one of these could send prompts, or more of them, where the user did not want.
_MODEL_LIMITS = ("llm", "llm_command", "llm_daily_cap")


class Resolution(Record):
    #: Of every setting, core's and plugins'.
    values: Mapping[str, Any]
    #: For each setting that is not at its default, the file or variable that set it.
    sources: Mapping[str, str]
    #: A bad value is passed over and named here, so that it cannot switch the hooks off.
    problems: tuple[str, ...]

    @property
    def settings(self) -> Settings:
        of_plugins = {name: self.values[name] for name in self.sources if name not in _CORE}
        return Settings.from_dict({**self.values, "of_plugins": of_plugins})


class _Layer(BaseSettings):
    """Validates the values it is given, and looks for no others."""

    @classmethod
    def settings_customise_sources(
        cls, settings_cls: type[BaseSettings], init_settings: PydanticBaseSettingsSource, *_: Any, **__: Any
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return (init_settings,)


class _Variables(EnvSettingsSource):
    """The variables of a given environment, which need not be this process's."""

    def __init__(self, model: type[BaseSettings], environ: Mapping[str, str], prefix: str) -> None:
        super().__init__(model, env_prefix=prefix)
        self.env_vars = {name.lower(): value for name, value in environ.items() if value}


class Configuration:
    """Core's settings and those of the given plugins."""

    def __init__(self, home: Home, plugins: Plugins) -> None:
        self._home = home
        self.declared = dict(_CORE)
        for plugin, settings in plugins.ask_for_many("register_settings", Setting):
            for each in settings:
                about = About(each.help, minimum=each.minimum, pattern=each.pattern, legacy=each.legacy)
                if each.name in self.declared or each.name != _normalise(each.name) or each.name == "home":
                    plugins.fail(
                        plugin, "register_settings", f"the name {each.name} is taken or not snake_case"
                    )
                else:
                    self.declared[each.name] = Declaration(type(each.default), about, each.default)
        # A key in the file may be that of a plugin which is turned off or broken.
        self._knows_every_name = all(plugin.hooks is not None for plugin in plugins.installed)
        fields: dict[str, Any] = {
            name: (Annotated[kind, Field(ge=about.minimum, pattern=about.pattern)], default)
            for name, (kind, about, default) in self.declared.items()
        }
        self._model = create_model("Settings", __base__=_Layer, **fields)

    def resolve(self, environ: Mapping[str, str]) -> Resolution:
        """`RECALL_NAME` wins over `CLAUDE_RECALL_NAME`, which wins over `config.toml`."""
        values = {name: declaration.default for name, declaration in self.declared.items()}
        problems, sources, offered = [], {}, []
        try:
            offered = [(str(self._home.config), key, value) for key, value in self._read().unwrap().items()]
        except RecallError as error:
            problems.append(f"{error} Until then, new memories wait in review and no model is asked.")
            values |= {"review": "all", "llm": "off"}  # it may have said so
        is_model_in_doubt = False
        for source, key, value in [*offered, *self._variables(environ)]:
            try:
                if self._knows_every_name or _normalise(key) in self.declared:
                    name = self.name_of(key)
                    values[name], sources[name] = self._validate(name, value), source
            except RecallError as error:
                limits_model = _normalise(key) in _MODEL_LIMITS
                is_model_in_doubt |= limits_model
                problems.append(f"{source}: {error}" + " Until then, no model is asked." * limits_model)
        if is_model_in_doubt:
            values["llm"] = "off"
        return Resolution(values=values, sources=sources, problems=tuple(problems))

    def name_of(self, key: str) -> str:
        """Accept a setting by any of its spellings: `review`, `RECALL_REVIEW`, `load-budget-tokens`."""
        name = _normalise(key)
        if name not in self.declared:
            raise RecallError(
                f"There is no setting named {redact(key)!r}. Use one of: {', '.join(self.declared)}."
            )
        return name

    def set(self, key: str, value: str) -> None:
        name, document = self.name_of(key), self._read()
        spelling = next((present for present in document if _normalise(present) == name), name)
        document[spelling] = self._validate(name, value)
        self._write(document)

    def unset(self, key: str) -> None:
        """Also removes a key that is not a setting, which is how a misspelt one is repaired."""
        document = self._read()
        spellings = [present for present in document if _normalise(present) == _normalise(key)]
        if not spellings:
            self.name_of(key)
        for spelling in spellings:
            del document[spelling]
        self._write(document)

    def _variables(self, environ: Mapping[str, str]) -> Iterator[tuple[str, str, Any]]:
        for prefix in (LEGACY_PREFIX, PREFIX):
            for name, value in _Variables(self._model, environ, prefix)().items():
                if prefix == PREFIX or self.declared[name].about.legacy:
                    yield prefix + name.upper(), name, value

    def _validate(self, name: str, value: Any) -> Any:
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
            return tomlkit.parse(decode(path.read_bytes()))
        except (FileNotFoundError, NotADirectoryError):
            return tomlkit.document()
        except (OSError, UnicodeDecodeError, TOMLKitError) as error:
            cause = str(error).replace("character: '\\x00'", "end of file")  # as tomlkit marks it
            raise RecallError(f"{path} cannot be read as TOML ({cause}). Fix or remove it.") from None

    def _write(self, document: tomlkit.TOMLDocument) -> None:
        write_atomically(self._home.config.resolve(), document.as_string().encode(), durable=True)


def _normalise(key: str) -> str:
    return key.strip().lower().replace("-", "_").removeprefix(PREFIX.lower())
