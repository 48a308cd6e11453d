"""What the settings of bookdown, Quarto, Jupyter Book, MkDocs and Jekyll say of a book. Nothing is run."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from theory.language import Problem
from theory.notes import SUFFIXES, limits
from theory.notes.files import is_inside, read_passages

_NAMES = (
    *("_bookdown.yml", "_output.yml", "_output.yaml", "_site.yml", "_pkgdown.yml"),
    *("_quarto.yml", "_quarto.yaml", "_metadata.yml"),
    *("_config.yml", "_toc.yml", "myst.yml", "mkdocs.yml", "mkdocs.yaml"),
)
_TEMPLATES = ("conf.py", "_includes/**/*.html", "_layouts/*.html", "layouts/partials/**/*.html")
_HOLDS_MACROS = re.compile(r"(?i)header|(?:before|after)[-_]body|javascript|js_files|preamble|macros|include")
_LISTS_CHAPTERS = re.compile(r"rmd_files|chapters|appendices|root|parts|sections|toc|nav")
_MACRO_SUFFIXES = (".tex", ".sty", ".html", ".js", ".md", ".qmd", ".rmd", ".txt")
_HEADER = re.compile(r"\s*---[ \t]*[\r\n](.*?)[\r\n](?:---|\.\.\.)", re.S)
_OUTPUT_KEYS = ("output_dir", "output-dir", "site_dir", "destination")


@dataclass
class Settings:
    """Of one folder, or of the header of one file."""

    files: list[Path] = field(default_factory=list)  # that were read for these
    macro_texts: list[str] = field(default_factory=list)  # that may hold definitions
    macro_files: list[Path] = field(default_factory=list)
    chapters: list[Path] = field(default_factory=list)  # in their order
    merged: bool = False  # the chapters are built as one text, so each has the macros of those before it
    outputs: list[Path] = field(default_factory=list)  # what building the book writes
    faults: list[str] = field(default_factory=list)


def _strings(data: object, keys: tuple[str, ...], seen: set[int]) -> Iterator[tuple[tuple[str, ...], str]]:
    """Each string, under its keys. What an alias repeats is given once."""
    if isinstance(data, str):
        yield keys, data
    elif isinstance(data, dict | list) and id(data) not in seen:
        seen.add(id(data))
        for key, value in data.items() if isinstance(data, dict) else enumerate(data):
            yield from _strings(value, (*keys, str(key)), seen)


def _file(name: str, suffixes: tuple[str, ...], folder: Path, project: Path) -> Path | None:
    """Jupyter Book leaves the suffix out, MkDocs the folder `docs`, and Sphinx `_static`."""
    for base in (folder, folder / "docs", folder / "_static"):
        for suffix in ("", ".md", ".ipynb", ".Rmd"):
            path = base / (name.removeprefix("/") + suffix)
            if path.suffix.lower() in suffixes and is_inside(path, project):
                return path
    return None


def add_yaml(settings: Settings, text: str, file: Path, project: Path) -> None:
    import yaml

    try:
        if len(text) > limits.SETTINGS_CHARACTERS:
            raise yaml.YAMLError(f"they are longer than {limits.SETTINGS_CHARACTERS:,} characters")
        strings = list(_strings(yaml.load(text, yaml.BaseLoader), (), set()))  # which builds only strings
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        settings.faults.append(f"the settings in {file} are not read: {' '.join(str(error).split())}")
        return
    for keys, value in strings:
        names = [key for key in keys if not key.isdigit()] or [""]
        if "\\" in value:
            if len(names) > 1 and names[-2].lower() in ("macros", "math"):
                name = names[-1].lstrip("\\")
                settings.macro_texts.append(f"\\def\\{name}{_marks(value)}{{{value}}}")
            else:
                settings.macro_texts.append(value)
        elif names[-1] in _OUTPUT_KEYS and value.strip("./"):
            settings.outputs.append(file.parent / value)
        elif names[-1] == "book_filename":
            settings.outputs += [file.parent / (value + suffix) for suffix in ("", ".Rmd", ".md", ".tex")]
        elif any(map(_LISTS_CHAPTERS.fullmatch, names)):
            settings.chapters += filter(None, [_file(value, SUFFIXES, file.parent, project)])
        elif any(map(_HOLDS_MACROS.search, names)):
            settings.macro_files += filter(None, [_file(value, _MACRO_SUFFIXES, file.parent, project)])


def _marks(body: str) -> str:
    count = max(map(int, re.findall(r"#(\d)", body)), default=0)
    return "".join(f"#{number}" for number in range(1, count + 1))


def header_of(text: str) -> str:
    found = _HEADER.match(text, 0, limits.SETTINGS_CHARACTERS)
    return found[1] if found else ""


def header_settings(text: str, file: Path, project: Path) -> Settings:
    settings, header = Settings(), header_of(text)
    if _HOLDS_MACROS.search(header) or re.search(r"(?m)^math:", header):
        add_yaml(settings, header, file, project)
    return settings


def _text(path: Path, settings: Settings) -> str:
    settings.files.append(path)
    try:
        return "".join(passage.text for passage in read_passages(path))
    except (OSError, Problem) as error:
        settings.faults.append(f"the settings in {path} are not read: {error}")
        return ""


def folder_settings(folder: Path, project: Path) -> Settings:
    settings = Settings()
    for path in (folder / name for name in _NAMES):
        if is_inside(path, project):
            add_yaml(settings, _text(path, settings), path, project)
    for path in (path for pattern in _TEMPLATES for path in sorted(folder.glob(pattern))):
        if is_inside(path, project) and re.search("(?i)mathjax|katex", _text(path, settings)):
            settings.macro_files.append(path)
    index = next((path for path in folder.glob("index.[Rr]md") if is_inside(path, project)), None)
    header = header_of(_text(index, settings)) if index else ""
    settings.merged = folder / "_bookdown.yml" in settings.files or "bookdown" in header
    if settings.merged:
        own = [path for path in sorted(folder.glob("[!_]*.[Rr]md")) if is_inside(path, project)]
        listed = (index, *(settings.chapters or own))
        settings.chapters = [path for path in listed if path and path not in settings.outputs]
        if index:
            add_yaml(settings, header, index, project)
    else:
        settings.macro_files += [path for path in settings.chapters if path.name == "index.qmd"]
    settings.chapters = list(dict.fromkeys(settings.chapters))
    return settings
