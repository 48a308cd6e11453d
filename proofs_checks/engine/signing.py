"""The entries of the cache that are believed, since they cannot be checked again.

Each is signed with a secret of the user's that is kept outside the cache. So one that was edited, or that
came from another user or machine, is only missed.
"""

import hmac
import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from proofs_checks.engine.cache import Cache, version

_SECRET_BYTES = 32


def _secret() -> bytes:
    """Made at its first use. Of two runs that make one at once, the loser only misses its entries later."""
    from platformdirs import user_state_dir

    path = Path(os.environ.get("LOEWNER_STATE_DIR") or user_state_dir("loewner", appauthor=False), "secret")
    with suppress(FileNotFoundError):
        if len(secret := path.read_bytes()) == _SECRET_BYTES:
            return secret
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    scratch = path.with_suffix(f".{os.urandom(8).hex()}")
    try:
        with open(scratch, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(secret := os.urandom(_SECRET_BYTES))
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)
    return secret


class SignedCache:
    """Where the cache is off, or no secret can be kept, it has no `secret`, and reads and writes nothing."""

    def __init__(self, cache: Cache) -> None:
        self.cache, self.secret = cache, b""
        if cache.folder:
            with suppress(OSError, RuntimeError):  # there is no home, or it cannot be written
                self.secret = _secret()

    def _signature(self, key: str, text: str) -> str:
        return hmac.new(self.secret, json.dumps([version(), key, text]).encode(), "sha256").hexdigest()

    def get(self, key: str) -> Any:
        """The data, or None."""
        match self.cache.get(key):
            case {"signature": str(signature), "text": str(text)} if self.secret and signature.isascii():
                if hmac.compare_digest(signature, self._signature(key, text)):
                    return json.loads(text)
        return None

    def put(self, key: str, value: Any) -> None:
        if self.secret:
            text = json.dumps(value)
            self.cache.put(key, {"signature": self._signature(key, text), "text": text})
