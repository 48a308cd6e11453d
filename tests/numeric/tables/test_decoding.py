"""Each text file is decoded by itself, and valid UTF-8 is never taken for anything else."""

import random

import pytest

from numeric.tables.decoding import decode

ALPHABETS = ["αβγΣσμ′ᵀ⁻¹²≤⪯∑∈ℝ×·−→⊗𝐗\\{}^_$=+ AB\n", "éüßÃ©Â€’“” ,;\nab1", "\x01\x1b\u200b\ufffd中文 a", "é"]


@pytest.fixture
def decoded(tmp_path):
    def decoded(raw, encoding=None):
        (tmp_path / "file").write_bytes(raw)
        return decode(tmp_path / "file", encoding)

    return decoded


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("named", [None, "cp1251"])
def test_unicode_is_read_as_written_however_short_or_odd(decoded, encoding, named):
    rng = random.Random(0)
    for _ in range(200):
        text = "".join(rng.choices(rng.choice(ALPHABETS), k=rng.choice([0, 1, 2, 3, 5, 30, 3000])))
        text = rng.choice(["", "% coding: cp1252\n"]) + text
        found = decoded(text.encode(encoding), named)
        assert (found.open().read(), found.bom) == (text, encoding != "utf-8")


@pytest.mark.parametrize("text", ["é", "Zürich,Genève", "“€5” – ½", "a,b\n" * 5000 + "ñ"])
def test_western_text_is_windows_1252(decoded, text):
    found = decoded(text.encode("cp1252"))
    assert (found.open().read(), found.encoding) == (text, "cp1252")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Москва", "windows-1251"),
        ("Київ", "koi8-u"),
        ("Łódź", "latin2"),
        ("Zürich", "latin-1"),
        ("Zürich", "macroman"),
        ("Zürich", "utf-16-le"),
        ("東京", "shift-jis"),
        ("北京市", "gbk"),
    ],
)
def test_any_other_encoding_is_read_once_it_is_named(decoded, text, encoding):
    assert decoded(text.encode(encoding), encoding).open().read() == text


def test_bytes_that_fit_no_encoding_are_refused(decoded):
    with pytest.raises(ValueError, match=r"not text in UTF-8, UTF-16 or Windows-1252.*--encoding"):
        decoded("Šťastný".encode("cp1250"))
