"""How a chapter was read, signed and kept in the cache under a key of its content. It holds no verdict."""

import io
import pickle
import re
import zlib
from base64 import b64decode, b64encode
from contextlib import suppress
from dataclasses import replace
from hashlib import sha256
from typing import Any

from proofs_checks.engine.cache import Cache
from proofs_checks.engine.signing import SignedCache
from proofs_checks.notes.remembering import remembering
from proofs_checks.notes.walking import Walked, name_claims, walk
from theory.language import Source, Span
from theory.notes.books import Chapter
from theory.notes.document import Block, Help, Math
from theory.notes.files import Passage

# A cache is data. These hold the records of a reading, and none of their classes runs a program or writes.
_OUR_RECORDS = ("theory.language.", "theory.notes.", "proofs_checks.notes.", "proofs_checks.engine.results")
_OTHER_RECORDS = {
    *(("builtins", name) for name in ("dict", "list", "set", "frozenset", "int")),
    *(("collections", name) for name in ("Counter", "defaultdict")),
    ("fractions", "Fraction"),
}
_LINE_NUMBER = re.compile(rb"(?i)lines? \d")  # in the words of a message
_MOST_BYTES = 2**26  # of one reading, unpacked


class _Anchors:
    """What a reading points to in its chapter. Offsets and lines count from its start in each file."""

    def __init__(self, chapter: Chapter) -> None:
        self.nodes = [chapter.root, *chapter.root.nodes()] if chapter.root else []
        self.starts: dict[Source, int] = {}
        passages: dict[Passage, None] = {}
        for piece in chapter.pieces():
            self.starts.setdefault(piece.span.source, piece.span.start)
            if isinstance(piece, Math):
                passages[piece.passage] = None
        self.first_lines = {source: source.line_at(start) for source, start in self.starts.items()}
        self.things: list[object] = [*self.starts, *passages, *self.nodes]
        self.places = {id(thing): place for place, thing in enumerate(self.things)}

    def key(self) -> str:
        digest = sha256()
        for node in self.nodes:
            if isinstance(node, Block):
                said: object = node.kind, node.title, node.is_div, len(node.children)
            else:
                span = node.span
                said = (
                    type(node).__name__,
                    span.source.name,
                    span.line - self.first_lines[span.source],
                    span.start - self.starts[span.source],
                    span.text,
                )
                if isinstance(node, Math):
                    said = (
                        said,
                        [token.text for token in node.tokens],
                        node.fault,
                        node.passage.cell,
                        node.labels,
                    )
                else:
                    said = said, [value for value in vars(node).values() if isinstance(value, str | int)]
            digest.update(ascii(said).encode())
        return digest.hexdigest()


class _Packer(pickle.Pickler):
    anchors: _Anchors

    def persistent_id(self, thing: object) -> object:
        if isinstance(thing, Span) and (start := self.anchors.starts.get(thing.source)) is not None:
            return self.anchors.places[id(thing.source)], thing.start - start, thing.end - start
        return self.anchors.places.get(id(thing))


class _Unpacker(pickle.Unpickler):
    anchors: _Anchors

    def persistent_load(self, place: Any) -> object:
        if isinstance(place, int):
            return self.anchors.things[place]
        source = self.anchors.things[place[0]]
        assert isinstance(source, Source)
        return Span(source, self.anchors.starts[source] + place[1], self.anchors.starts[source] + place[2])

    def find_class(self, module: str, name: str) -> type:
        if (module.startswith(_OUR_RECORDS) and "." not in name) or (module, name) in _OTHER_RECORDS:
            found = super().find_class(module, name)
            if isinstance(found, type) and found.__module__ == module:
                return found
        raise pickle.UnpicklingError(f"{module}.{name} is no part of a reading")


def _walked_again(chapter: Chapter, signed: SignedCache) -> Walked:
    with remembering(signed, f"answers {(str(chapter.path.resolve()), chapter.title)!a}"):
        return walk(chapter)


def _unpacked(text: str, anchors: _Anchors) -> Walked | None:
    with suppress(Exception):  # whatever is wrong with an entry, it is only missed
        unpacker = _Unpacker(io.BytesIO(zlib.decompressobj().decompress(b64decode(text), _MOST_BYTES)))
        unpacker.anchors = anchors
        if isinstance(walked := unpacker.load(), Walked):
            return walked
    return None


def _may_move(walked: Walked, packed: bytes, anchors: _Anchors) -> bool:
    """Whether a reading holds no number of a line, but for the names of its claims."""
    has_comments = any(isinstance(node, Help) for node in anchors.nodes)
    return not (has_comments or walked.cells or _LINE_NUMBER.search(packed))


def _renamed(walked: Walked) -> Walked:
    """For the lines on which its links now stand."""
    for finding in walked.findings:
        finding.claim = finding.claim and replace(finding.claim, name="")
    name_claims(walked.findings)
    return walked


def recalled_walk(chapter: Chapter, cache: Cache) -> Walked:
    """A chapter with a companion is always read afresh, since that speaks of any line of its file."""
    signed = SignedCache(cache)
    if not signed.secret:
        return walk(chapter)
    if chapter.companions:
        return _walked_again(chapter, signed)
    anchors = _Anchors(chapter)
    anywhere = f"chapter {anchors.key()}"
    here = f"{anywhere} at {list(anchors.first_lines.values())}"
    if walked := _unpacked(signed.get(anywhere), anchors):
        return _renamed(walked)
    if walked := _unpacked(signed.get(here), anchors):
        return walked
    walked = _walked_again(chapter, signed)
    with suppress(pickle.PicklingError, RecursionError, AttributeError, TypeError):
        packer = _Packer(buffer := io.BytesIO())
        packer.anchors = anchors
        packer.dump(walked)
        packed = buffer.getvalue()
        key = anywhere if _may_move(walked, packed, anchors) else here
        signed.put(key, b64encode(zlib.compress(packed)).decode())
    return walked
