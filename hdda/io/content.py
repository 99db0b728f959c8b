"""A file's bytes, decompressed within a limit, and bytes as text."""

import io
import lzma
import os
import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from hdda.inputs.memory import free_bytes_if_short

# Any file may expand to the first. Real tables seldom shrink more than fiftyfold.
MIN_EXPANDED_BYTES, MAX_EXPANSION = 2**29, 200
_CHUNK_BYTES = 2**26
_URL = re.compile(r"(https?|ftp|file)://")
_COMPRESSION = re.compile(
    rb"(?P<gzip>\x1f\x8b)|(?P<bz2>BZh[1-9]1AY&SY)|(?P<xz>\xfd7zXZ\0)|(?P<zstd>\x28\xb5\x2f\xfd)"
)
# zipfile raises RuntimeError for a password, and for a method that it lacks.
_DAMAGED = (OSError, EOFError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)


def read_stored(file: str | os.PathLike[str]) -> bytes:
    """The bytes of a file or a URL, as they are stored."""
    name = os.fsdecode(file)
    if not _URL.match(name):
        return Path(name).expanduser().read_bytes()
    from urllib.request import urlopen

    with urlopen(name) as response:
        return bytes(response.read())


def read_bytes(file: str | os.PathLike[str]) -> bytes:
    """The content of a file or a URL, decompressed."""
    try:
        return unpack(read_stored(file), os.fsdecode(file))[0]
    except ValueError as error:
        raise ValueError(f"{os.fsdecode(file)}: {error}") from None


def expansion_limit(stored: bytes) -> int:
    """The most bytes that a file may become."""
    return max(MIN_EXPANDED_BYTES, MAX_EXPANSION * len(stored))


def unpack(stored: bytes, name: str) -> tuple[bytes, str]:
    """The content, and the name of the file that holds it, which differs for the one file in a .zip.

    As in R, the first bytes say how a file is compressed. Workbooks are zip files too, so an archive is known
    by its name.
    """
    try:
        if name.lower().endswith(".zip"):
            with zipfile.ZipFile(io.BytesIO(stored)) as archive:
                member = _only_member(archive)
                return _join_within(_chunks(archive.open(member)), expansion_limit(stored)), member
        if not (found := _COMPRESSION.match(stored)):
            return stored, name
        chunks = _xz_chunks(stored) if found["xz"] else _arrow_chunks(stored, str(found.lastgroup))
        return _join_within(chunks, expansion_limit(stored)), re.sub(r"(?i)\.(gz|bz2|xz|zst)$", "", name)
    except _DAMAGED as error:
        raise ValueError(f"it cannot be decompressed, so it may be damaged or cut short ({error})") from None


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


def _only_member(archive: zipfile.ZipFile) -> str:
    """Folders and the resource forks that macOS adds do not count."""
    members = [name for name in archive.namelist() if not name.endswith("/") and "__MACOSX/" not in name]
    if len(members) != 1:
        raise ValueError(f"the archive holds {len(members)} files: unpack it, and name one")
    return members[0]


def _chunks(stream: IO[bytes]) -> Iterator[bytes]:
    with stream:
        while chunk := stream.read(_CHUNK_BYTES):
            yield chunk


def _arrow_chunks(stored: bytes, method: str) -> Iterator[bytes]:
    import pyarrow as pa

    return _chunks(pa.CompressedInputStream(pa.BufferReader(stored), method))


def _xz_chunks(stored: bytes) -> Iterator[bytes]:
    """``lzma.open`` takes a fifth longer, copying through its buffers."""
    while stored:  # Streams may follow one another.
        decompressor = lzma.LZMADecompressor()
        yield decompressor.decompress(stored, _CHUNK_BYTES)
        while not decompressor.eof:
            if decompressor.needs_input:
                raise EOFError("it ends too soon")
            yield decompressor.decompress(b"", _CHUNK_BYTES)
        stored = decompressor.unused_data.lstrip(b"\0")


def _join_within(chunks: Iterator[bytes], limit: int) -> bytes:
    kept, size = [], 0
    for chunk in chunks:
        kept.append(chunk)
        size += len(chunk)
        if size > limit:
            raise ValueError(
                f"it expands to over {limit / 2**20:,.0f} MiB, the limit for a file of its size: "
                "if it is sound, decompress it first"
            )
        if free_bytes_if_short(size) is not None:  # Joining the chunks takes as much again.
            raise ValueError(f"it expands to over {size / 2**20:,.0f} MiB, and memory is running out")
    return b"".join(kept)
