import os
from pathlib import Path

import pytest

from proofs_checks.engine.cache import Cache
from proofs_checks.engine.signing import SignedCache


@pytest.fixture
def secret():
    return Path(os.environ["LOEWNER_STATE_DIR"], "secret")


def test_the_secret_is_private_and_a_damaged_one_is_replaced(secret):
    SignedCache(Cache()).put("key", [1])
    assert SignedCache(Cache()).get("key") == [1]
    assert list(secret.parent.iterdir()) == [secret]
    assert os.name != "posix" or secret.stat().st_mode & 0o777 == 0o600
    secret.write_bytes(b"")
    assert SignedCache(Cache()).get("key") is None
    assert len(secret.read_bytes()) == 32


@pytest.mark.parametrize("entry", [True, {"text": "1"}, {"signature": "é", "text": "1"}])
def test_an_entry_without_our_signature_is_missed(entry):
    Cache().put("key", entry)
    assert SignedCache(Cache()).get("key") is None


def test_no_secret_is_made_while_the_cache_is_off(secret):
    SignedCache(Cache(wanted=False)).put("key", 1)
    assert not secret.parent.exists()


def test_nothing_is_kept_where_no_secret_can_be(secret, cache_folder):
    secret.mkdir(parents=True)
    SignedCache(Cache()).put("key", 1)
    assert not cache_folder.exists()
