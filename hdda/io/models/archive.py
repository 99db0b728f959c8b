"""A zip of one JSON document and the ``.npy`` arrays that it refers to. Reading it runs no code."""

import io
import json
import math
import os
import zipfile
import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from hdda.inputs.memory import check_fits
from hdda.io.output import replacing

DOCUMENT = "model.json"
MAX_DOCUMENT_BYTES = 2**29
_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, NotImplementedError, RuntimeError, OSError)


def write_archive(path: str | os.PathLike[str], document: Any, arrays: Sequence[np.ndarray]) -> None:
    """Replace the file at ``path`` only once the new one is complete. Equal models give equal bytes."""
    text = json.dumps(document, allow_nan=False, separators=(",", ":"))
    with replacing(os.fspath(path)) as stream, zipfile.ZipFile(stream, "w") as archive:
        archive.writestr(zipfile.ZipInfo(DOCUMENT), text, zipfile.ZIP_DEFLATED)
        for number, array in enumerate(arrays):
            with archive.open(zipfile.ZipInfo(f"arrays/{number}.npy"), "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, version=(1, 0), allow_pickle=False)


class Archive:
    """An open file. Whatever is wrong with its content raises a ValueError."""

    def __init__(self, stream: io.BufferedReader) -> None:
        try:
            self._zip = zipfile.ZipFile(stream)
            size = self._zip.getinfo(DOCUMENT).file_size
        except _FAULTS:
            raise ValueError("it is not a model that save_model wrote, or it is cut short") from None
        if size > MAX_DOCUMENT_BYTES:
            raise ValueError(f"its description is larger than {MAX_DOCUMENT_BYTES >> 20} MB")
        total = sum(member.file_size for member in self._zip.infolist())
        check_fits(1, total // 4, "its content", "the file may be damaged")
        self._unread = set(self._zip.namelist())

    def document(self) -> Any:
        """The JSON document."""
        return json.loads(self._read(DOCUMENT))

    def array(self, number: int) -> np.ndarray:
        """An array of numbers, in memory of its own and in the order in which it was saved."""
        content = self._read(f"arrays/{number}.npy")
        stream = io.BytesIO(content)
        if np.lib.format.read_magic(stream) != (1, 0):
            raise ValueError(f"array {number} has an unknown header")
        shape, by_column, dtype = np.lib.format.read_array_header_1_0(stream)
        if dtype.kind not in "fiub" or math.prod(shape) * dtype.itemsize != len(content) - stream.tell():
            raise ValueError(f"array {number} does not hold the numbers that its header promises")
        values = np.frombuffer(content, dtype, offset=stream.tell()).astype(dtype.newbyteorder("="))
        return values.reshape(shape, order="F" if by_column else "C")

    def _read(self, name: str) -> bytes:
        # Each member is read once, so that no small file can ask for unbounded memory.
        if name not in self._unread:
            raise ValueError(f"{name} is missing")
        self._unread.remove(name)
        try:
            return self._zip.read(name)
        except _FAULTS as error:
            raise ValueError(f"{name} is damaged ({error})") from None
