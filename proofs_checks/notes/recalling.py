"""How a chapter was read, signed and kept in the cache under a key of its content. It holds no verdict."""

import io
import pickle
import zlib
from base64 import b64decode, b64encode
from contextlib import suppress
from hashlib import sha256
from typing import Any

from proofs_checks.engine.cache import Cache
from proofs_checks.engine.signing import SignedCache
from proofs_checks.notes.walking import Walked, walk
from theory.language import Source, Span
from theory.notes.books import Chapter
from theory.notes.document import Block, Math, Prose
from theory.notes.files import Passage

# A cache is data. These hold the records of a reading, and none of their classes runs a program or writes.
_OUR_RECORDS = ("theory.language.", "theory.notes.", "proofs_checks.notes.", "proofs_checks.engine.results")
_OTHER_RECORDS = {
    *(("builtins", name) for name in ("dict", "list", "set", "frozenset", "int")),
    *(("collections", name) for name in ("Counter", "defaultdict")),
    ("fractions", "Fraction"),
}
_MOST_BYTES = 2**26  # of one reading, unpacked


class _Anchors:
    """What a reading points to in its chapter. Offsets count from the chapter's start in each file."""

    def __init__(self, chapter: Chapter) -> None:
        self.nodes = [chapter.root, *chapter.root.nodes()] if chapter.root else []
        self.starts: dict[Source, int] = {}
        passages: dict[Passage, None] = {}
        for piece in chapter.pieces():
            self.starts.setdefault(piece.span.source, piece.span.start)
            if isinstance(piece, Math):
                passages[piece.passage] = None
        self.things: list[object] = [*self.starts, *passages, *self.nodes]
        self.places = {id(thing): place for place, thing in enumerate(self.things)}

    def key(self) -> str:
        digest = sha256()
        for node in self.nodes:
            if isinstance(node, Block):
                said: object = (
                    node.kind,
                    node.name,
                    node.title,
                    node.labels,
                    node.open_ended,
                    len(node.children),
                )
            else:
                span = node.span
                said = (
                    type(node).__name__,
                    span.source.name,
                    span.line,
                    span.start - self.starts[span.source],
                    span.text,
                )
                if isinstance(node, Math):
                    labels = [label.name for label in node.labels]
                    said = said, [token.text for token in node.tokens], node.fault, node.passage.cell, labels
                elif not isinstance(node, Prose):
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


def recalled_walk(chapter: Chapter, cache: Cache) -> Walked:
    """A chapter with a companion is always read afresh, since that speaks of any line of its file."""
    signed = SignedCache(cache)
    if not signed.secret or chapter.companions:
        return walk(chapter)
    anchors = _Anchors(chapter)
    key = f"chapter {anchors.key()}"
    with suppress(Exception):  # whatever is wrong with an entry, it is only missed
        packed = zlib.decompressobj().decompress(b64decode(signed.get(key)), _MOST_BYTES)
        unpacker = _Unpacker(io.BytesIO(packed))
        unpacker.anchors = anchors
        if isinstance(walked := unpacker.load(), Walked):
            return walked
    walked = walk(chapter)
    with suppress(pickle.PicklingError, RecursionError, AttributeError, TypeError):
        packer = _Packer(buffer := io.BytesIO())
        packer.anchors = anchors
        packer.dump(walked)
        signed.put(key, b64encode(zlib.compress(buffer.getvalue())).decode())
    return walked
