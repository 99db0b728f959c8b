"""A file's bytes, decompressed, and bytes as text."""

import bz2
import gzip
import io
import lzma
import os
import re
import zipfile
import zlib
from pathlib import Path

_URL = re.compile(r"(https?|ftp|file)://")
_DECOMPRESSORS = {
    re.compile(rb"\x1f\x8b"): gzip.decompress,
    re.compile(rb"BZh[1-9]1AY&SY"): bz2.decompress,
    re.compile(rb"\xfd7zXZ\0"): lzma.decompress,
}
_DAMAGED = (OSError, EOFError, ValueError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)


def read_bytes(file: str | os.PathLike[str]) -> bytes:
    """The content of a file or a URL. As in R, its first bytes say how it is compressed."""
    name = os.fsdecode(file)
    if _URL.match(name):
        from urllib.request import urlopen

        with urlopen(name) as response:
            content = response.read()
    else:
        content = Path(name).expanduser().read_bytes()
    try:
        for signature, decompress in _DECOMPRESSORS.items():
            if signature.match(content):
                content = decompress(content)
                break
        return _only_member(content, name.lower())
    except _DAMAGED as error:
        raise ValueError(f"cannot read {name}: {error}") from None


def _only_member(content: bytes, name: str) -> bytes:
    """The one file in an archive; anything else as it is."""
    if name.endswith(".zip"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if len(members := archive.namelist()) != 1:
                raise ValueError(f"it holds {len(members)} files, not one")
            return archive.read(members[0])
    return content


def decode(content: bytes, encoding: str, option: str) -> str:
    """The bytes as text. An error points to ``option``, by which the user names the encoding."""
    try:
        return content.decode(encoding)
    except LookupError:
        raise ValueError(f"{option} '{encoding}' is not known") from None
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise ValueError(
            f"line {line} is not {encoding} text: give {option}, such as 'cp1252' (Excel's CSV) or 'utf-16'"
        ) from None
