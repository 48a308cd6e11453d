"""From the bytes of a text file to its text."""

import codecs
import io
from dataclasses import dataclass
from pathlib import Path

from charset_normalizer import from_bytes

ENCODING_NAMES = {"cp1252": "Windows-1252", "utf_16": "UTF-16"}


@dataclass(frozen=True)
class Decoded:
    """A file's bytes, the name of their `encoding` in Python, and whether a byte-order mark begins them."""

    raw: bytes
    encoding: str
    bom: bool

    def open(self) -> io.TextIOWrapper:
        """The text without that mark, and with its line ends as they are."""
        encoding = "utf-8-sig" if self.encoding == "utf_8" else self.encoding
        return io.TextIOWrapper(io.BytesIO(self.raw), encoding, newline="")


def decode(path: Path, encoding: str | None = None) -> Decoded:
    """A file in UTF-8, in UTF-16 with a byte-order mark, or else in `encoding` (Windows-1252 if none)."""
    raw, other = path.read_bytes(), codecs.lookup(encoding or "cp1252").name
    # With no sample to judge and no declaration to follow, the first encoding that fits every byte is taken.
    # Left to judge, the library refuses valid UTF-8 that is rich in symbols.
    match = from_bytes(
        raw, cp_isolation=["utf_8", "utf_16", other], steps=1, chunk_size=0, preemptive_behaviour=False
    ).best()
    if match is None:
        raise ValueError(
            f"{path} is not text in {encoding or 'UTF-8, UTF-16 or Windows-1252'}. "
            "Save it as CSV UTF-8, or give its encoding, such as --encoding cp1250"
        )
    return Decoded(raw, match.encoding, match.bom)
