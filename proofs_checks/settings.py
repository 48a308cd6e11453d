"""A project's settings, in `loewner.toml` or `[tool.loewner]` of `pyproject.toml`.

Each file has those of the nearest folder above it that holds any. Settings are never merged.
"""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from theory.language import Problem, Source, Span, read_source
from theory.language.source import suggestion
from theory.language.views import unsaved_text

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

FILE_NAMES = (".loewner.toml", "loewner.toml", "pyproject.toml")  # in one folder, the first wins
_EXAMPLES: dict[str, bool | list[str]] = {
    "macros": ["macros.tex"],
    "exclude": ["drafts"],
    "extend-exclude": ["drafts"],
    "strict": True,
}


def absolute(path: Path) -> Path:
    """Links are not followed, so that a linked file has the settings of the project that links to it."""
    return Path(os.path.abspath(path))


@dataclass(frozen=True)
class Settings:
    """`exclude` holds patterns as in a `.gitignore` that stands in `folder`."""

    macros: tuple[Path, ...] = ()
    exclude: tuple[str, ...] = ()
    strict: bool = False
    folder: Path = Path()
    file: Path | None = None

    @cached_property
    def patterns(self) -> "GitIgnoreSpec":
        from pathspec import GitIgnoreSpec

        try:
            return GitIgnoreSpec.from_lines(re.sub(r"^\./", "/", pattern) for pattern in self.exclude)
        except (ValueError, re.error) as error:
            raise Problem("syntax", f"`exclude` has a faulty pattern: {error}") from None

    def excludes(self, path: Path) -> bool:
        if not self.exclude:
            return False
        path, folder = absolute(path), absolute(self.folder)
        if folder not in path.parents:
            return False
        return self.patterns.match_file(path.relative_to(folder).as_posix() + ("/" if path.is_dir() else ""))


def _exists(path: Path) -> bool:
    return unsaved_text(path) is not None or os.path.isfile(path)


def _fault(source: Source, key: str, message: str, advice: str = "") -> Problem:
    """Placed at the line that sets the key, since the TOML reader keeps no places."""
    table = re.search(r"(?m)^\s*\[\s*tool\s*\.\s*loewner\s*\]", source.text)
    setting = re.compile(rf"""(?m)^[^#=\n]*?(?<![\w-])({re.escape(key)})["']?\s*[=.\]]""")
    found = setting.search(source.text, table.start() if table else 0)
    if found is None:
        return Problem("syntax", f"{source.name}: {message}", advice=advice)
    return Problem("syntax", message, Span(source, *found.span(1)), advice)


def _check_types(table: Mapping[str, Any], source: Source) -> None:
    for key, value in table.items():
        if key not in _EXAMPLES:
            advice = suggestion(key, _EXAMPLES) or f"the settings are {', '.join(_EXAMPLES)}"
            if key in ("tool", "loewner"):
                advice = "outside pyproject.toml, settings stand at the top, with no heading"
            raise _fault(source, key, f"`{key}` is not a setting", advice)
        example = _EXAMPLES[key]
        if isinstance(example, bool):
            if not isinstance(value, bool):
                raise _fault(source, key, f"`{key}` is true or false", f"write `{key} = true`")
        elif not (isinstance(value, list) and all(isinstance(item, str) and item for item in value)):
            message = f"`{key}` is a list of strings, none of them empty"
            raise _fault(source, key, message, f'write `{key} = ["{example[0]}"]`')


def _table(source: Source, is_pyproject: bool) -> dict[str, Any] | None:
    if is_pyproject and "loewner" not in source.text:
        return None  # and its faults are no concern of ours
    import tomllib

    try:
        data = tomllib.loads(source.text)
    except (ValueError, RecursionError) as error:
        raise Problem("syntax", f"{source.name} is not TOML: {error}") from None
    if not is_pyproject:
        return data
    tools = data.get("tool")
    table = tools.get("loewner") if isinstance(tools, dict) else None
    if not isinstance(table, dict | None):
        raise _fault(source, "loewner", "`tool.loewner` is a table", "start it with `[tool.loewner]`")
    return table


def read_settings(file: Path, folder: Path) -> Settings | None:
    """Its paths are relative to `folder`. None for a pyproject.toml with no table of ours.

    Raises OSError, or a Problem that names the file.
    """
    source = read_source(file)
    table = _table(source, file.name == "pyproject.toml")
    if table is None:
        return None
    _check_types(table, source)
    macros = tuple(folder / name for name in table.get("macros", ()))
    for path in macros:
        if not _exists(path):
            raise _fault(source, "macros", f"there is no file {path} of macros")
    exclude = (*table.get("exclude", ()), *table.get("extend-exclude", ()))
    settings = Settings(macros, exclude, table.get("strict", False), folder, file)
    try:
        settings.excludes(folder / file.name)
    except Problem as problem:
        raise _fault(source, "exclude", problem.message) from None
    return settings


def _short(path: Path) -> Path:
    """As messages should name it."""
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


@dataclass(frozen=True)
class Configuration:
    """The settings of each file in one run. A settings file is read once: `replace` gives a fresh copy.

    Those in `config` stand for the settings of every file, and if `isolated` there are none. `macros` and
    `exclude` are added to a file's own, and `strict` overrides them.
    """

    config: Path | None = None
    isolated: bool = False
    macros: tuple[Path, ...] = ()
    exclude: tuple[str, ...] = ()
    strict: bool | None = None
    _found: dict[Path, Settings] = field(default_factory=dict, init=False, repr=False, compare=False)

    def of(self, path: Path) -> Settings:
        """Those of a file, which need not exist. Raises OSError, or a Problem that names a settings file."""
        settings = self._in(absolute(path).parent)
        strict = settings.strict if self.strict is None else self.strict
        return replace(settings, macros=(*settings.macros, *self.macros), strict=strict)

    def excludes(self, path: Path) -> bool:
        """Whether it, or a folder above it, is excluded. The outer settings are asked first."""
        path = absolute(path)
        return self._added.excludes(path) or any(
            self._in(each.parent).excludes(each) for each in (*reversed(path.parents), path)
        )

    @cached_property
    def _added(self) -> Settings:
        return Settings(exclude=self.exclude)

    @cached_property
    def _fixed(self) -> Settings | None:
        if self.config is None:
            return Settings() if self.isolated else None
        if (settings := read_settings(self.config, Path())) is None:
            raise Problem("syntax", f"{self.config} has no `[tool.loewner]`")
        return settings

    def _in(self, folder: Path) -> Settings:
        if folder not in self._found:
            self._found[folder] = self._fixed or self._nearest(folder)
        return self._found[folder]

    def _nearest(self, folder: Path) -> Settings:
        for file in filter(_exists, (folder / name for name in FILE_NAMES)):
            if settings := read_settings(_short(file), _short(folder)):
                return settings
        return Settings() if folder == folder.parent else self._in(folder.parent)
