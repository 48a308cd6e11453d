"""What each word of a claims buffer stands for: its colour, its declaration, and what is assumed of it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from proofs_checks.lsp.outlines import CLAIMING, Entry, Outline
from theory.language import Definition, Problem, Scope, Span, Variable, show
from theory.language.cores import typed_names
from theory.language.expressions import function_named, is_built_in
from theory.language.facts import terms_of
from theory.language.properties import FAMILIES, PROPERTIES
from theory.language.reader import KEYWORDS, name_and_body
from theory.language.tokens import Token, tokenize

# Each is one of the protocol's own types of token, so that every colour scheme knows it.
ROLES = ("keyword", "comment", "string", "number", "operator", "variable", "parameter", "function", "type")
_PHRASES = (
    "and is in of for all every each some there exist exists forall",
    "x scalar index random normal mean row cov",
    "law distribution where when using",
    *(phrase for name, trait in PROPERTIES.items() for phrase in (name, *trait.spellings)),
)
_WORDS = frozenset(" ".join(_PHRASES).split())
_RELATING = ("col", "independent", *FAMILIES)
_COMMENT = re.compile(r"#[^\r\n]*")
_PIECE_OF_LINE = re.compile(r"[^\r\n]+")


class Word(NamedTuple):
    """A size has the role `type`."""

    start: int
    end: int
    role: str
    name: str = ""


def tokens_of(span: Span) -> Iterator[Token]:
    """A character that has no meaning is passed over."""
    start = span.start
    while start < span.end:
        try:
            yield from (token for token in tokenize(span.source, start, span.end) if token.kind != "end")
            return
        except Problem as problem:
            start = problem.span.end if problem.span else span.end


def _role(name: str, scope: Scope, in_shape: bool) -> str:
    if name in scope.names and not in_shape:
        return "variable"
    if name in scope.sizes:
        return "type"
    if name.lower() in _WORDS:
        return "keyword"
    return "function" if (is_built_in(name) or name in _RELATING) and not in_shape else ""


def _own_parameters(entry: Entry) -> tuple[str, ...]:
    last = entry.scope.definitions[-1:]
    return last[0].parameters if last and last[0].span == entry.span else ()


def words_of(entry: Entry) -> Iterator[Word]:
    span = entry.span
    if entry.word not in KEYWORDS:
        return
    rest = Span(span.source, span.start + len(entry.word), span.end)
    yield Word(span.start, rest.start, "keyword")
    if entry.word in ("section", "include"):
        yield Word(rest.end - len(rest.text.lstrip()), rest.end, "string")
        return
    if entry.word in CLAIMING:
        name, body = name_and_body(rest)
        if name:
            start = rest.start + rest.text.index(name)
            yield Word(start, start + len(name), "string")
        rest = body
    parameters, in_shape, may_have_shape = _own_parameters(entry), False, entry.word == "let"
    for kind, text, start, end in tokens_of(rest):
        if kind == "name":
            role = "parameter" if text in parameters else _role(text, entry.scope, in_shape)
            yield Word(start, end, role, text)
        elif kind == "number":
            yield Word(start, end, "number")
        elif text not in "()[],;:":
            yield Word(start, end, "operator")
        if text == "~" or (text == "," and in_shape):
            in_shape = may_have_shape = False
        elif text == ":" and may_have_shape:
            in_shape = True


def coloured(outline: Outline) -> list[Word]:
    """In order. None is empty, overlaps another or crosses the end of a line."""
    text = outline.source.text
    words = [Word(*comment.span(), "comment") for comment in _COMMENT.finditer(text)]
    for word in (word for entry in outline.entries for word in words_of(entry) if word.role):
        for piece in _PIECE_OF_LINE.finditer(text, word.start, word.end):
            if length := len(piece[0].partition("#")[0]):
                words.append(Word(piece.start(), piece.start() + length, word.role))
    return sorted(words)


def name_at(entry: Entry, offset: int) -> Word | None:
    """The one that the offset is in, or else just after."""
    touched = [word for word in words_of(entry) if word.name and word.start <= offset <= word.end]
    return touched[-1] if touched else None


def _sizes_of(variable: Variable) -> set[str]:
    return typed_names([variable.term]) | (variable.index_of.names if variable.index_of else set())


def declaration(word: Word, entry: Entry) -> Span | None:
    """Where the name is brought in. For a size, that is the first name whose shape has it."""
    meaning = entry.scope.names.get(word.name)
    if word.role == "parameter":
        first = next(other for other in words_of(entry) if other.name == word.name)
        return Span(entry.span.source, first.start, first.end)
    if word.role == "type":
        return next((one.span for one in entry.scope.variables if word.name in _sizes_of(one)), None)
    if word.role != "variable" or meaning is None:
        return None
    if isinstance(meaning, Definition) and meaning.span:
        name = next((token for token in tokens_of(meaning.span) if token.text == word.name), None)
        return Span(meaning.span.source, name.start, name.end) if name else meaning.span
    return meaning.span


def description(word: Word, scope: Scope) -> str:
    """Its declaration with its shape, and each hypothesis in force that speaks of it."""
    name = word.name
    if word.role == "function":
        function = function_named(name)
        return f"{name}: {function.summary}" if function else ""
    match scope.names.get(name) if word.role == "variable" else word.role:
        case Variable() as variable:
            lines = [show(variable)]
        case Definition(body=None) as definition:
            lines = [show(definition), "# each use decides its shape"]
        case Definition(body=body) as definition if body:
            lines = [show(definition), f"# {name} : {'scalar' if body.shape.is_scalar else body.shape}"]
        case Problem() as problem:
            return f"# the define of {name} is faulty: {problem.message}"
        case "type":
            lines = [f"# {name} is a size: any whole number from 1"]
        case "parameter":
            return f"# {name} is a parameter of this define"
        case _:
            return ""
    others = (fact for one in scope.variables if one.name != name for fact in one.conditions)
    facts = (fact for fact in (*others, *scope.assumed) if name in typed_names(terms_of([fact])))
    return "\n".join([*lines, *(f"assume {show(fact)}" for fact in facts)])
