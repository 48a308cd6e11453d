"""The `.claims` reader: splits a text into statements and hands each to a Document."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path
from typing import BinaryIO

from charset_normalizer import from_bytes

from theory.language import limits, views
from theory.language.ambiguities import refuse_ambiguities
from theory.language.cores import written_names
from theory.language.expressions import is_built_in
from theory.language.facts import Fact, Statement, terms_of
from theory.language.parser import QUANTIFIER, Parser, parser_of
from theory.language.properties import RELATIONS
from theory.language.questions import ask, read_question
from theory.language.raw_model import Document, check_parameter_count, law_shape
from theory.language.scope import Question, Scope, Variable
from theory.language.sizes import ONE, SCALAR, Shape
from theory.language.source import Problem, Source, Span, suggestion
from theory.language.terms import Term

KEYWORDS = ("section", "let", "define", "assume", "claim", "slip", "find", "include")
_SHAPES = "write a shape as `n x p`, with spaces, `(p + q) x 1` for a vector, or `scalar`"
_LINE = re.compile(r"(?P<indent>[^\S\r\n]*)\ufeff?(?P<body>(?P<word>\w*)[^\r\n#]*)[^\r\n]*")
_CLAIM_NAME = re.compile(r"\s*([^\s:#][^:#\r\n=<>]*?)?\s*:(?!=)")


def read_source(path: str | Path, limit: int = limits.FILE_BYTES) -> Source:
    """A text file, or the unsaved text that stands for it. Raises OSError, or a Problem that names it."""
    if (text := views.unsaved_text(path)) is not None:
        _check_size(len(text), str(path), limit)
        return Source(str(path), text)
    with open(path, "rb") as file:
        return read_stream(file, str(path), limit)


def read_stream(file: BinaryIO, name: str, limit: int) -> Source:
    data = file.read(limit + 1)
    _check_size(len(data), name, limit)
    return decoded(data, name)


def _check_size(size: int, name: str, limit: int) -> None:
    if size > limit:
        raise Problem("limit", f"{name} is larger than the limit of {limit // 10**6} MB")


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


def split_statements(span: Span) -> Iterator[tuple[str, Span]]:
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


def _read_names(parser: Parser) -> list[tuple[str, Span]]:
    names: list[tuple[str, Span]] = []
    while not names or parser.accept(","):
        first = parser.token
        names.append((parser.name(), parser.since(first)))
    return names


def _read_shape(parser: Parser) -> Variable:
    """As a variable with no name yet."""
    parser.expect(":", "write `let A : n x p`, or `let Y ~ N(M, C)`")
    if parser.accept("scalar"):
        variable = Variable("", SCALAR)
    elif (parser.token.text.lower(), parser.peek(1).text.lower()) == ("index", "of"):
        parser.position += 2
        variable = Variable("", SCALAR, index_of=parser.size_sum())
    else:
        first, rows = parser.token, parser.size()
        if not parser.accept("x", "×"):
            advice = "write `index of n`" if first.text == "index" else suggestion(first.text, ["scalar"])
            raise parser.unexpected("`x`", advice or _SHAPES)
        variable = Variable("", Shape(rows, parser.size()))
    if parser.token.text not in (",", "~"):
        parser.finish("put a comma before each property" if parser.at_name else "")
    return variable


def _read_normal(parser: Parser, variable: Variable | None, scope: Scope) -> Variable:
    """What follows `~`, for a variable whose shape may have been given."""
    first = parser.token
    family, parameters = parser.distribution()
    if family != "N" or len(parameters) != 2 or (variable and variable.shape.cols is not ONE):
        advice = "declare a normal vector, and `define` the rest from it; a matrix has a `row cov`"
        raise Problem("syntax", "a `let` takes only `~ N(MEAN, COVARIANCE)`", parser.since(first), advice)
    mean, cov = parameters
    return replace(variable or Variable("", law_shape(mean, cov, scope)), mean=mean, cov=cov, normal=True)


def _at_fact(parser: Parser) -> bool:
    """Whether a relation comes before the next comma."""
    depth = 0
    for token in parser.ahead():
        if token.text in (*RELATIONS, "is", "in") or (token.text == "," and not depth):
            return token.text != ","
        depth += (token.text in ("(", "[")) - (token.text in (")", "]"))
    return False


def _read_clauses(parser: Parser, variable: Variable, names: tuple[str, ...]) -> Variable:
    """What follows each comma."""
    properties: list[str] = []
    conditions: list[Fact] = []
    flags, moments = set(), {}
    while parser.accept(","):
        first = parser.token
        is_row = (first.text.lower(), parser.peek(1).text.lower()) == ("row", "cov") and parser.accept("row")
        if word := parser.accept("mean", "cov"):
            if word in moments or variable.law:
                raise Problem("syntax", f"`{word}` is given twice", parser.since(first))
            moments[word] = term = parser.expression()
            if word == "cov" and variable.shape.cols is not ONE and not is_row:
                message = "a random vector is n x 1, and a random matrix has a `row cov`"
                raise Problem("shape", message, parser.since(first))
            if is_row and variable.shape.cols is ONE:
                moments[word] = Term(
                    "kron", (Term("identity", value=variable.shape[:1]), term), span=term.span
                )
        elif word := parser.accept("random", "normal"):
            flags.add(word)
        elif _at_fact(parser):
            parser.parameters = names  # so that they hide functions and are no sizes
            conditions += parser.facts()
            parser.parameters = ()
        else:
            properties.append(parser.property_name(("random", "normal", "mean", "cov")))
    parser.finish("put a comma before each property" if parser.at_name else "")
    if flags and not moments and not variable.law:
        raise Problem("syntax", "a random vector needs a `mean` and a `cov`", parser.since(parser.tokens[0]))
    if moments:
        variable = replace(
            variable, mean=moments.get("mean"), cov=moments.get("cov"), normal="normal" in flags
        )
    return replace(variable, properties=tuple(properties), conditions=tuple(conditions))


def _each_named(variable: Variable, names: list[tuple[str, Span]]) -> list[Variable]:
    """A fact of the line belongs to the last of its names that it writes."""
    conditions: dict[str, list[Fact]] = {name: [] for name, _ in names}
    for fact in variable.conditions:
        written = written_names(fact.terms)
        owner = next((name for name, _ in reversed(names) if name in written), None)
        if owner is None:
            raise Problem("syntax", "this fact writes no name of its line", fact.span, "make it an `assume`")
        conditions[owner].append(fact)
    return [
        replace(variable, name=name, span=span, conditions=tuple(conditions[name])) for name, span in names
    ]


def _read_let(document: Document, parser: Parser) -> None:
    shape, words, hides_built_in = None, parser.words(), False
    try:
        with document.recording_faults():
            hides_built_in = any(word == "pi" or is_built_in(word) for word in parser.words(until=(":", "~")))
            names = _read_names(parser)
            variable = None if parser.token.text == "~" else _read_shape(parser)
            if variable and not variable.index_of:
                shape, words = variable.shape, parser.words() | {name for name, _ in names}
            if parser.accept("~") or variable is None:
                variable = _read_normal(parser, variable, document.scope)
            variable = _read_clauses(parser, variable, tuple(name for name, _ in names))
            law = [
                term.args[1] if term.op == "kron" and not term.args[0].span else term for term in variable.law
            ]
            _vet(document, parser, [*law, *terms_of(variable.conditions)])
            for named in _each_named(variable, names):
                document.add_variable(named)
    except Problem as problem:
        if not hides_built_in:
            document.confine_fault(problem, words, shape)


def _read_define(document: Document, span: Span, rest: Span) -> None:
    # The name is read first, so that a fault in the body bars only its users.
    equals = next((found for found in re.finditer(r"#[^\r\n]*|=", rest.text) if found[0] == "="), None)
    cut = rest.start + equals.end() if equals else rest.end
    parser = Parser(Span(rest.source, rest.start, cut))
    name = parser.name()
    parameters: tuple[str, ...] = ()
    if parser.accept("("):
        parameters = tuple(name for name, _ in _read_names(parser))
        parser.expect(")")
        check_parameter_count(parameters, span)
    parser.expect("=", "write `define NAME = EXPRESSION`")
    with document.recording_faults(name):
        parser = Parser(Span(rest.source, cut, rest.end), document.scope.names)
        parser.parameters = parameters
        body = parser.expression()
        parser.finish()
        _vet(document, parser, [body])
        document.add_definition(name, body, span, parameters)


def is_claim_name(text: str) -> bool:
    """Whether what stands before a claim's first colon is its name, and not the start of its statement."""
    is_open = text.count("(") > text.count(")") or text.count("[") > text.count("]")
    return not is_open and not QUANTIFIER.fullmatch(text)


def name_and_body(rest: Span) -> tuple[str | None, Span]:
    named = _CLAIM_NAME.match(rest.source.text, rest.start, min(rest.end, rest.start + 300))
    if named and is_claim_name(named[1] or ""):
        return named[1], Span(rest.source, named.end(), rest.end)
    return None, rest


def _read_find(document: Document, span: Span, rest: Span) -> None:
    name, body = name_and_body(rest)
    question: Question | Problem
    try:
        question = read_question(body, document.scope)
    except Problem as problem:
        question = problem
    ask(document, name, question, span)


def _read_claim(document: Document, span: Span, rest: Span, slip: bool) -> None:
    name, body = name_and_body(rest)
    raw: Statement | Problem
    try:
        parser = Parser(body, document.scope.names)
        raw = parser.statement()
        _vet(document, parser, terms_of(raw.facts))
    except Problem as problem:
        raw = problem
    document.add_claim(name, raw, span, slip)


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


def _read_included(document: Document, rest: Span, within: tuple[Path, ...]) -> None:
    quoted = re.fullmatch(r"""\s*(?:["“]([^"“”\0\r\n]+)["”]|'([^'\0\r\n]+)')""", rest.text)
    if not quoted or document.literal:
        raise Problem("syntax", 'write `include "FILE.claims"`', rest)
    include(document, quoted[1] or quoted[2], rest, within)


def include(document: Document, name: str | Path, place: Span | None, within: tuple[Path, ...] = ()) -> None:
    """Reads a file's lines into a document. Its path is relative to the file that asks for it."""
    path = Path(place.source.name if place else "").parent / name
    try:
        is_file = views.is_file(path)
        if is_file and path.resolve() in within:
            raise Problem("syntax", f"{path} includes itself", place)
        if len(document.included) >= limits.INCLUDES:
            raise Problem("limit", f"a model may include {limits.INCLUDES} files", place)
        if not is_file:
            raise Problem("name", f"there is no file {path} to include", place)
        if sum(views.size(file) for file in (*document.included, path)) > limits.FILE_BYTES:
            raise Problem("limit", f"a model may include {limits.FILE_BYTES // 10**6} MB in all", place)
        document.included.append(path)
        # A faulty line is quoted in messages, so any other file could leak through them.
        if path.resolve().suffix.lower() != ".claims":
            raise Problem("name", f"{path} cannot be included, since it is no `.claims` file", place)
        source = read_source(path)
    except OSError as error:
        raise Problem("name", f"{path} cannot be included: {error.strerror}", place) from None
    document.included_sources.append(source)
    read_claims(source, document, (*within, path.resolve()))


def read_statement(document: Document, word: str, span: Span, within: tuple[Path, ...] = ()) -> None:
    """Adds one of those that `split_statements` gives."""
    rest = Span(span.source, span.start + len(word), span.end)
    if word == "section":
        document.add_section(rest.text.strip())
    elif word in ("claim", "slip"):
        _read_claim(document, span, rest, word == "slip")
    elif word == "find" and not document.literal:
        _read_find(document, span, rest)
    elif word == "include":
        with suppress(Problem), document.recording_faults():
            _read_included(document, rest, within)
    else:
        with suppress(Problem), document.recording_faults():
            _read_declaration(document, word, span, rest)


def read_claims(text: Source | Span, document: Document, within: tuple[Path, ...] = ()) -> None:
    """Adds the statements of a text to a document. Faults are recorded there, not raised."""
    for word, span in split_statements(text if isinstance(text, Span) else Span(text, 0, len(text.text))):
        read_statement(document, word, span, within)
