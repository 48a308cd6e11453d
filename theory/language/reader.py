"""The `.claims` reader: splits a text into statements and hands each to a Document."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path

from charset_normalizer import from_bytes

from theory.language import limits
from theory.language.ambiguities import refuse_ambiguities
from theory.language.document import Document
from theory.language.facts import Statement, terms_of
from theory.language.parser import Parser, is_built_in, parser_of
from theory.language.scope import Scope, Variable
from theory.language.sizes import SCALAR, Shape
from theory.language.source import Problem, Source, Span, suggestion
from theory.language.terms import Term

KEYWORDS = ("section", "let", "define", "assume", "claim", "slip")
_SHAPES = "write a shape as `n x p`, with spaces, `(p + q) x 1` for a vector, or `scalar`"
_LINE = re.compile(r"(?P<indent>[^\S\r\n]*)\ufeff?(?P<body>(?P<word>\w*)[^\r\n#]*)[^\r\n]*")
_CLAIM_NAME = re.compile(r"\s*([^\s:#][^:#\r\n=<>]*?)?\s*:(?!=)")


def read_source(path: str | Path) -> Source:
    """A text file. Raises OSError, or a Problem that names the file."""
    with open(path, "rb") as file:
        data = file.read(limits.FILE_BYTES + 1)
    if len(data) > limits.FILE_BYTES:
        raise Problem("limit", f"{path} is larger than the limit of {limits.FILE_BYTES // 10**6} MB")
    return decoded(data, str(path))


def decoded(data: bytes, name: str) -> Source:
    # With no sample to judge, the first encoding that fits every byte wins.
    encodings = ["utf_8", "utf_16", "cp1252"]
    text = from_bytes(data, cp_isolation=encodings, steps=1, chunk_size=0, preemptive_behaviour=False).best()
    if text is None:
        message = f"{name} is not text in UTF-8, UTF-16 or Windows-1252"
        raise Problem("syntax", message, advice="save it as UTF-8")
    return Source(name, str(text))


def _starts_statement(line: re.Match[str], indent: str) -> bool:
    """Whether it starts with a keyword, or with a mistyped one and is level with the statement above."""
    word = line["word"].lower()
    if not line["indent"] or word in KEYWORDS:
        return True
    level = line["indent"] == indent and line["body"][len(word) :].startswith(" ")
    return level and bool(get_close_matches(word, KEYWORDS, cutoff=0.8))


def _statements(span: Span) -> Iterator[tuple[str, Span]]:
    """Each statement with its first word. An indented line continues one, unless it starts with a keyword."""
    word, indent, start, end = "", "", -1, -1
    for line in _LINE.finditer(span.source.text, span.start, span.end):
        if not (body := line["body"].rstrip()):
            continue
        if _starts_statement(line, indent) or word == "section" or start < 0:
            if start >= 0:
                yield word, Span(span.source, start, end)
            word, start = line["word"].lower() if line["word"].isascii() else "", line.start("body")
            indent = line["indent"]
        end = line.start("body") + len(body)
    if start >= 0:
        yield word, Span(span.source, start, end)


def _vet(document: Document, parser: Parser, terms: Iterable[Term]) -> None:
    if not document.literal:
        refuse_ambiguities(terms, parser, document.scope)


def read_term(text: str, scope: Scope) -> Term:
    """The raw term of an expression that a person typed."""
    parser = parser_of(text, scope.names)
    term = parser.expression()
    parser.finish()
    refuse_ambiguities([term], parser, scope)
    return term


def _read_head(parser: Parser) -> tuple[list[tuple[str, Span]], Shape]:
    """The names and the shape of a `let`."""
    names: list[tuple[str, Span]] = []
    while not names or parser.accept(","):
        first = parser.token
        names.append((parser.name(), parser.since(first)))
    parser.expect(":", "write `let A : n x p`")
    if parser.accept("scalar"):
        shape = SCALAR
    else:
        first, rows = parser.token, parser.size()
        if not parser.accept("x", "×"):
            advice = suggestion(first.text, ["scalar"]) or _SHAPES
            raise parser.unexpected("`x`", advice)
        shape = Shape(rows, parser.size())
    if parser.token.text != ",":
        parser.finish("put a comma before each property" if parser.at_name else "")
    return names, shape


def _read_variables(parser: Parser, names: list[tuple[str, Span]], shape: Shape) -> list[Variable]:
    properties, flags = [], set()
    moments: dict[str, Term] = {}
    while parser.accept(","):
        first = parser.token
        if word := parser.accept("mean", "cov"):
            if word in moments:
                raise Problem("syntax", f"`{word}` is given twice", parser.since(first))
            moments[word] = parser.expression()
        elif word := parser.accept("random", "normal"):
            flags.add(word)
        else:
            properties.append(parser.property_name(("random", "normal", "mean", "cov")))
    parser.finish("put a comma before each property" if parser.at_name else "")
    if flags and not moments:
        raise Problem("syntax", "a random vector needs a `mean` and a `cov`", names[0][1])
    mean, cov = moments.get("mean"), moments.get("cov")
    return [
        Variable(name, shape, tuple(properties), mean, cov, "normal" in flags, span) for name, span in names
    ]


def _read_let(document: Document, parser: Parser) -> None:
    shape, words = None, parser.words()
    hides_built_in = any(map(is_built_in, parser.words(until=":")))
    try:
        with document.recording_faults():
            names, shape = _read_head(parser)
            words = parser.words() | {name for name, _ in names}
            variables = _read_variables(parser, names, shape)
            _vet(document, parser, variables[0].law)
            for variable in variables:
                document.add_variable(variable)
    except Problem as problem:
        if not hides_built_in:
            document.confine_fault(problem, words, shape)


def _read_define(document: Document, span: Span, rest: Span) -> None:
    # The name is read first, so that a fault in the body bars only its users.
    equals = next((found for found in re.finditer(r"#[^\r\n]*|=", rest.text) if found[0] == "="), None)
    cut = rest.start + equals.end() if equals else rest.end
    parser = Parser(Span(rest.source, rest.start, cut))
    name = parser.name()
    parser.expect("=", "write `define NAME = EXPRESSION`")
    with document.recording_faults(name):
        parser = Parser(Span(rest.source, cut, rest.end), document.scope.names)
        body = parser.expression()
        parser.finish()
        _vet(document, parser, [body])
        document.add_definition(name, body, span)


def _read_claim(document: Document, span: Span, rest: Span, slip: bool) -> None:
    named = _CLAIM_NAME.match(rest.source.text, rest.start, min(rest.end, rest.start + 300))
    raw: Statement | Problem
    try:
        body = Span(rest.source, named.end() if named else rest.start, rest.end)
        parser = Parser(body, document.scope.names)
        raw = parser.statement()
        _vet(document, parser, terms_of(raw.facts))
    except Problem as problem:
        raw = problem
    document.add_claim(named[1] if named else None, raw, span, slip)


def _read_declaration(document: Document, word: str, span: Span, rest: Span) -> None:
    if word == "let":
        _read_let(document, Parser(rest, document.scope.names))
    elif word == "define":
        _read_define(document, span, rest)
    elif word == "assume":
        parser = Parser(rest, document.scope.names)
        facts = parser.facts()
        parser.finish()
        _vet(document, parser, terms_of(facts))
        document.add_assumptions(facts)
    else:
        advice = suggestion(word, KEYWORDS) or "indent a line that continues one; start a comment with #"
        message = f"a statement starts with {', '.join(KEYWORDS[:-1])} or {KEYWORDS[-1]}"
        raise Problem(
            "syntax", message, Span(span.source, span.start, max(rest.start, span.start + 1)), advice
        )


def read_claims(text: Source | Span, document: Document) -> None:
    """Adds the statements of a text to a document. Faults are recorded there, not raised."""
    for word, span in _statements(text if isinstance(text, Span) else Span(text, 0, len(text.text))):
        rest = Span(span.source, span.start + len(word), span.end)
        if word == "section":
            document.add_section(rest.text.strip())
        elif word in ("claim", "slip"):
            _read_claim(document, span, rest, word == "slip")
        else:
            with suppress(Problem), document.recording_faults():
                _read_declaration(document, word, span, rest)
