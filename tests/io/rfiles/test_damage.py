"""A damaged R file is read or refused with a ValueError, and never crashes, hangs or fills the memory.

HDDA_FUZZ_ROUNDS asks for more rounds.
"""

import bz2
import gzip
import lzma
import os
import struct
from pathlib import Path

import numpy as np
import pytest

from hdda import load, readRDS
from hdda.io import content
from hdda.io.rfiles.stream import parse

DATA = Path(__file__).parent / "data"
ROUNDS = int(os.environ.get("HDDA_FUZZ_ROUNDS", 150))
NULL, LIST, DOUBLE, BYTECODE = 254, 19, 14, 21


def words(*numbers):
    return struct.pack(f">{len(numbers)}i", *numbers)


def rds(body):
    return b"X\n" + words(2, 0x40000, 0x20300) + body


def sequence(length):
    name = words(238, 2, 1, 9, 14) + b"compact_intseq" + words(NULL)
    return name + words(DOUBLE, 3) + struct.pack(">3d", length, 1, 1) + words(NULL)


@pytest.fixture
def read(tmp_path):
    def from_bytes(stored, reader=readRDS):
        (tmp_path / "a.rds").write_bytes(stored)
        return reader(tmp_path / "a.rds")

    return from_bytes


def test_the_files_made_here_are_sound_to_begin_with(read):
    assert read(rds(sequence(3))).tolist() == [1, 2, 3]
    assert read(rds(words(13, -1, 0, 2, 7, 8))).tolist() == [7, 8]  # With a long vector's form of length.
    assert str(read(rds(words(LIST, 1) * 200 + words(NULL)))).count("[") == 200


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (words(DOUBLE, 2**31 - 1), "claims 2,147,483,647 values"),
        (words(LIST, -1, 2**30, 0), "claims"),
        (words(16, -5), "claims -5"),
        (words(16, 1, 9, 2**31 - 1), "ends too soon"),
        (words(255 | 7 << 8), "refers to an object"),
        (words(99), "unknown type 99"),
        (sequence(1e15), "limit"),
        (words(LIST, 1) * 100_000 + words(NULL), "more than 200 deep"),
        (words(BYTECODE, 0) * 100_000, "more than 200 deep"),
    ],
    ids=["length", "long", "negative", "string", "reference", "type", "sequence", "lists", "bytecode"],
)
def test_the_cause_is_named(read, body, message):
    with pytest.raises(ValueError, match=f"a.rds: .*{message}"):
        read(rds(body))


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress])
def test_a_compression_bomb_is_refused(read, monkeypatch, compress):
    monkeypatch.setattr(content, "MIN_EXPANDED_BYTES", 2**20)
    with pytest.raises(ValueError, match="expands to over 1 MiB"):
        read(compress(rds(words(DOUBLE, 2**18) + bytes(2**21))))


def test_small_objects_count_for_the_memory_that_they_take(read, monkeypatch):
    monkeypatch.setattr(content, "MIN_EXPANDED_BYTES", 2**20)
    with pytest.raises(ValueError, match="limit"):
        read(gzip.compress(rds(words(LIST, 10**5) + words(DOUBLE, 0) * 10**5)))


@pytest.mark.parametrize("name", ["random_3.rds", "random_2.rds", "random_text.rds", "trial.rds"])
def test_a_compressed_file_that_is_cut_short(read, name):
    with pytest.raises(ValueError, match=r"a\.rds: .*cut short"):
        read((DATA / name).read_bytes()[:-9])


def test_every_truncation_is_refused():
    whole = content.read_bytes(DATA / "trial.rds")
    for size in range(len(whole)):
        with pytest.raises(ValueError):
            parse(whole[:size], 2**20, None, "encoding=")


def test_the_first_version_of_the_format_is_named(read):
    with pytest.raises(ValueError, match="save it again"):
        read(b"RDX1\n" + words(1), load)


def damaged(whole, rng):
    """With a few bytes changed, or overwritten by a word that means something in the format."""
    telling = [0, 1, 2, 3, 13, 14, 16, 19, 21, 238, 240, 244, 254, 255, 511, 1026, -1, 2**31 - 1, -(2**31)]
    changed = bytearray(whole)
    for at in rng.integers(len(whole), size=rng.integers(1, 3)).tolist():
        patch = words(rng.choice(telling)) if rng.random() < 0.5 else rng.bytes(1)
        changed[at : at + len(patch)] = patch
    return bytes(changed)


@pytest.mark.filterwarnings("ignore::hdda.HddaWarning")
@pytest.mark.parametrize(
    ("name", "share"),
    [
        ("trial.rds", 1),
        ("objects.RData", 1),
        ("awkward.RData", 0.5),
        ("text.RData", 1),
        ("random_3.rds", 0.1),
    ],
)
def test_random_damage(read, name, share):
    whole, rng, outcomes = content.read_bytes(DATA / name), np.random.default_rng(ROUNDS), set()
    for _ in range(int(share * ROUNDS)):
        try:
            read(damaged(whole, rng), readRDS if name.endswith(".rds") else load)
            outcomes.add("read")
        except ValueError as error:
            assert "a.rds" in str(error)
            outcomes.add("refused")
    assert outcomes == {"read", "refused"}
