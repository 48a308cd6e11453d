"""From the bytes of a text file to its text."""

import codecs
from dataclasses import dataclass
from pathlib import Path

from charset_normalizer import from_bytes


@dataclass(frozen=True)
class Decoded:
    """A file's `text`, the name of its `encoding` in Python, and whether it began with a byte-order mark."""

    text: str
    encoding: str
    bom: bool


def decode(path: Path, encoding: str | None = None) -> Decoded:
    """A file in UTF-8, in UTF-16 with a byte-order mark, or else in `encoding` (Windows-1252 if none)."""
    other = codecs.lookup(encoding or "cp1252").name
    # With no sample to judge and no declaration to follow, the first encoding that fits every byte is taken.
    # Left to judge, the library refuses valid UTF-8 that is rich in symbols.
    match = from_bytes(
        path.read_bytes(),
        cp_isolation=["utf_8", "utf_16", other],
        steps=1,
        chunk_size=0,
        preemptive_behaviour=False,
    ).best()
    if match is None:
        raise ValueError(
            f"{path} is not text in UTF-8, UTF-16 or {encoding or 'Windows-1252'}. "
            "Save it as CSV UTF-8, or give its encoding, such as --encoding cp1250"
        )
    return Decoded(str(match), match.encoding, match.bom)
