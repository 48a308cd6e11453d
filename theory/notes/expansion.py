"""Writes macros out, with TeX's conditions and loops. What a macro produces has the place of its call."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import partial

from theory.notes import limits
from theory.notes.definitions import DEFINERS, Macros
from theory.notes.macros import (
    ABSENT,
    NO_VALUE,
    PRESENT,
    Macro,
    Parameter,
    Pending,
    Stream,
    Token,
    Unreadable,
    spelled,
    tokens_in,
    word,
)

_LOOPS = frozenset({"\\foreach", "\\forcsvlist", "\\docsvlist", "\\@for", "\\@tfor"})
_COMMAND = re.compile(r"\\[a-zA-Z@]+")
_DEFINER = re.compile("|".join(map(re.escape, DEFINERS)))
_DEEPEST_DEFINER = 3  # macros between a call and the definition that it makes


class _Expander(Stream):
    def __init__(self, tokens: Iterable[Token], macros: Macros, deepest: int = limits.MACRO_DEPTH) -> None:
        super().__init__(tokens)
        self.macros, self.deepest = macros, deepest
        self.produced = 0
        self.done: list[Token] = []

    def step(self) -> None:
        head = self.take()
        if head.token.text == "\\noexpand" and self.peek():
            self.done.append(self.take().token)
        elif not self.expand(head):
            self.done.append(head.token)

    def expand(self, head: Pending) -> bool:
        """Replaces one command by what it stands for, if it stands for anything."""
        name = head.token.text
        if name[0] != "\\":
            return False
        self.caller, self.end = name, head.token.end
        if name in DEFINERS:
            DEFINERS[name](self, self.macros)
        elif name in self.macros:
            self.call(head, self.macros[name])
        elif name in _PRIMITIVES:
            _PRIMITIVES[name](self, head)
        elif name in ("\\begin", "\\end") and self.follows("{"):
            taken = [self.take()]
            while self.peek() and taken[-1].token.text != "}":
                taken.append(self.take())
            macro = self.macros.get(name + word(taken))
            if macro is None or macro.caption:
                self.done += [each.token for each in (head, *taken)]
            else:
                self.call(head, macro)
        else:
            return False
        return True

    def made(self, head: Pending, texts: Iterable[str]) -> list[Pending]:
        end = max(self.end, head.token.end)
        return [Pending(Token(text, head.token.start, end), head.depth + 1) for text in texts]

    def produce(self, head: Pending, tokens: Sequence[Pending]) -> None:
        self.count(head, len(tokens) + 1)
        self.push(tokens)

    def count(self, head: Pending, more: int) -> None:
        self.produced += more
        if head.depth > self.deepest or self.produced > limits.EXPANSION:
            raise Unreadable(
                f"the macro `{head.token.text}` recurses, or grows past {limits.EXPANSION:,} tokens"
            )

    def value(self, head: Pending, parameter: Parameter) -> list[Pending]:
        if not parameter.opener:
            return self.until(parameter.closer) if parameter.closer else self.argument()
        if not parameter.closer:
            return self.made(head, [PRESENT if self.skip(parameter.opener) else ABSENT])
        given = self.optional(parameter.opener, parameter.closer[0])
        return self.made(head, parameter.default) if given is None else given

    def call(self, head: Pending, macro: Macro) -> None:
        if not all(self.skip(text) for text in macro.prefix):
            raise Unreadable(f"`{head.token.text}` is not followed by what its definition asks for")
        if macro.parameters and not macro.parameters[0].opener and not macro.parameters[0].closer:
            self.skip("*")  # a starred form that was made by swapping, as for `\abs*`
        arguments = {f"#{n}": self.value(head, each) for n, each in enumerate(macro.parameters, 1)}
        self.count(head, 1 + sum(len(arguments.get(text, " ")) for text in macro.body))
        body: list[Pending] = []
        quoted = False  # `##1` is the parameter of a macro that this one defines
        for made in self.made(head, macro.body):
            text = made.token.text
            if quoted and text[0] == "#":
                body[-1] = made
            else:
                body += arguments.get(text, [made])
            quoted = text == "#" and not quoted
        self.push(body)

    def written_out(self, head: Pending, tokens: Sequence[Pending]) -> str:
        self.count(head, len(tokens))
        inner = _Expander((), self.macros, self.deepest)
        inner.produced = self.produced
        inner.push([each._replace(depth=max(each.depth, head.depth) + 1) for each in tokens])
        while inner.peek():
            inner.step()
        self.produced = inner.produced
        return "".join(token.text for token in inner.done).strip()


def _csname(stream: _Expander, head: Pending) -> None:
    name = stream.written_out(head, stream.until(("\\endcsname",)))
    stream.produce(head, stream.made(head, ["\\" + name.replace(" ", "")]))


def _expandafter(stream: _Expander, head: Pending) -> None:
    first, second = stream.next_token(), stream.next_token()
    if not stream.expand(second._replace(depth=max(second.depth, head.depth))):
        stream.push([second])
    stream.produce(head, [first._replace(depth=first.depth or 1)])


def _skip_branch(stream: _Expander, _: Pending) -> None:
    """To the `\\else` or the `\\fi` of this condition."""
    depth = 0
    while (text := stream.take().token.text) not in ("\\else", "\\fi") or depth:
        opens = text.startswith("\\if") and text not in ("\\iff", "\\ifthenelse", "\\ifblank", "\\ifstrempty")
        depth += opens - (text == "\\fi")


def _ifx(stream: _Expander, head: Pending) -> None:
    one, other = (stream.next_token().token.text for _ in range(2))
    if stream.macros.get(one, one) != stream.macros.get(other, other):
        _skip_branch(stream, head)


def _choose(stream: _Expander, head: Pending, truth: bool, branches: str = "TF") -> None:
    arguments = {branch: stream.argument() for branch in branches}
    stream.produce(head, arguments.get("T" if truth else "F", []))


def _if_is(value: str, wanted: bool, branches: str, stream: _Expander, head: Pending) -> None:
    _choose(stream, head, (word(stream.argument()) == value) == wanted, branches)


def _ifthenelse(stream: _Expander, head: Pending) -> None:
    test = Stream(each.token for each in stream.argument())
    if test.skip("\\isempty"):
        _choose(stream, head, not word(test.argument()))
    elif test.skip("\\equal"):
        one, other = (stream.written_out(head, test.argument()) for _ in range(2))
        _choose(stream, head, one == other)
    else:
        raise Unreadable("it holds a condition of `\\ifthenelse` that is not known")


def _if_next(stream: _Expander, head: Pending) -> None:
    wanted = "*" if head.token.text == "\\@ifstar" else stream.next_token().token.text
    present, absent = stream.argument(), stream.argument()
    found = stream.skip("*") if head.token.text == "\\@ifstar" else stream.follows(wanted)
    stream.produce(head, present if found else absent)


def _listed(stream: _Expander, head: Pending, tokens: list[Pending]) -> list[list[Pending]]:
    """The items between commas, with `A,...,Z` written out."""
    items: list[list[Pending]] = [[]]
    for each in tokens:
        if each.token.text == ",":
            items.append([])
        elif each.token.text != " ":
            items[-1].append(each)
    full = items[:1]
    for item, following in zip(items[1:], [*items[2:], []], strict=False):
        ends = word(full[-1]), word(following)
        if word(item) == "..." and all(len(end) == 1 and end.isascii() for end in ends):
            full += [stream.made(head, chr(code)) for code in range(ord(ends[0]) + 1, ord(ends[1]))]
        else:
            full.append(item)
    return full


def _loop(stream: _Expander, head: Pending) -> None:
    name, variable = head.token.text, "#"
    if name == "\\foreach":
        variable = word(stream.until(("i", "n")))
        items, body = _listed(stream, head, stream.argument()), stream.argument()
    elif name in ("\\@for", "\\@tfor"):
        variable = word(stream.until((":", "=")))
        values = [each for each in stream.until(("\\do",)) if each.token.text not in ("{", "}", " ")]
        items = _listed(stream, head, values) if name == "\\@for" else [[each] for each in values]
        body = stream.argument()
    else:
        handler = stream.argument() if name == "\\forcsvlist" else stream.made(head, ["\\do"])
        items, body = _listed(stream, head, stream.argument()), [*handler, *stream.made(head, "{#}")]
    body = [each._replace(depth=head.depth + 1) for each in body]
    for item in reversed(items):
        stream.count(head, len(item) * spelled(body).count(variable))
        stream.produce(head, [new for old in body for new in (item if old.token.text == variable else [old])])


_PRIMITIVES: dict[str, Callable[[_Expander, Pending], None]] = {
    "\\csname": _csname,
    "\\expandafter": _expandafter,
    "\\ifx": _ifx,
    "\\ifthenelse": _ifthenelse,
    **dict.fromkeys(("\\ifmmode", "\\iftrue", "\\fi", "\\global", "\\long"), lambda stream, head: None),
    **dict.fromkeys(("\\iffalse", "\\else"), _skip_branch),
    **dict.fromkeys(("\\@ifstar", "\\@ifnextchar"), _if_next),
    **dict.fromkeys(("\\ifblank", "\\ifstrempty"), partial(_if_is, "", True, "TF")),
    **dict.fromkeys(_LOOPS, _loop),
    **{
        f"\\If{test}{branches}": partial(_if_is, value, wanted, branches)
        for test, value, wanted in (
            ("NoValue", NO_VALUE, True),
            ("Value", NO_VALUE, False),
            ("Boolean", PRESENT, True),
        )
        for branches in ("TF", "T", "F")
    },
}
_ACTIVE = {*DEFINERS, *_PRIMITIVES, "\\begin", "\\end", "\\noexpand"}
_TOO_DEEP = f"its macros are nested more than {limits.MACRO_DEPTH} deep"


def expand(tokens: list[Token], macros: Macros) -> list[Token]:
    """The tokens with every macro written out. Definitions among them are carried out."""
    expander = _Expander(tokens, macros)
    try:
        for token in expander.source:
            if token.text in macros or token.text in _ACTIVE:
                expander.push([Pending(token, 0)])
                while expander.pending:
                    expander.step()
            else:
                expander.done.append(token)
    except RecursionError:
        raise Unreadable(_TOO_DEEP) from None
    return expander.done


def _may_define(name: str, macros: Macros) -> bool:
    names = {name}
    for _ in range(_DEEPEST_DEFINER):
        if DEFINERS.keys() & names:
            return True
        names = {text for each in names if each in macros for text in macros[each].body}
    return bool(DEFINERS.keys() & names)


class Definitions:
    """Carries out the definitions in a text, until too many have failed or they have grown too large."""

    def __init__(self, text: str, macros: Macros) -> None:
        self.text, self.macros = text, macros
        self.failures = self.produced = 0

    def run(self, name: str, start: int) -> int | None:
        """Of the command at `start`. Where it ends, if it only defines, itself or by a loop or a macro."""
        plain = (
            name not in self.macros
            and name not in DEFINERS
            and name not in _LOOPS
            and name != "\\expandafter"
        )
        if plain or self.failures > limits.UNCLOSED or self.produced > limits.DEFINING:
            return None
        if name in self.macros and not _may_define(name, self.macros):
            return None
        tokens = tokens_in(self.text, start, start + limits.MACRO_CHARACTERS)
        # A loop over the alphabet may call itself once for each letter.
        expander, end = _Expander(tokens, self.macros, deepest=limits.EXPANSION), start
        try:
            while end == start or any(each.depth or each.token.start < end for each in expander.pending[-1:]):
                expander.step()
                end = max(end, expander.end)
        except (Unreadable, RecursionError):
            self.failures += 1
            return None
        finally:
            self.produced += expander.produced
        return None if any(token.text not in (" ", "{", "}", "\\relax") for token in expander.done) else end

    def run_all(self) -> Macros:
        position = 0 if _DEFINER.search(self.text) else len(self.text)
        while found := _COMMAND.search(self.text, position):
            position = self.run(found[0], found.start()) or found.end()
        return self.macros
