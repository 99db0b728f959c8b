"""R's serialisation format, after "Serialization Formats" in R Internals and the files that R writes.

An item is a word of flags, then its content, then its attributes; a pairlist has its attributes first.
Data is built, code and environments are stepped over. Every read goes through `take`, and every length is
held against the bytes that are left before anything is allocated.
"""

cimport cython
from cpython.buffer cimport PyBUF_WRITABLE, PyBuffer_Release, PyObject_GetBuffer
from cpython.unicode cimport PyUnicode_DecodeUTF8
from libc.stdint cimport INT32_MIN, int32_t, int64_t, uint32_t, uint64_t
from libc.string cimport memchr, memcmp, memcpy

import re

import numpy as np

cdef enum:  # The type, in the lowest byte of the flags.
    SYMBOL = 1
    PAIRLIST = 2
    CLOSURE = 3
    ENVIRONMENT = 4
    PROMISE = 5
    CALL = 6
    SPECIAL = 7
    BUILTIN = 8
    STRING = 9
    LOGICAL = 10
    INTEGER = 13
    DOUBLE = 14
    COMPLEX = 15
    CHARACTER = 16
    DOTS = 17
    LIST = 19
    EXPRESSION = 20
    BYTECODE = 21
    POINTER = 22
    WEAK_REFERENCE = 23
    RAW = 24
    S4 = 25
    COMPACT = 238
    PAIRLIST_WITH_ATTRIBUTES = 239
    CALL_WITH_ATTRIBUTES = 240
    BASE_ENVIRONMENT = 241
    EMPTY_ENVIRONMENT = 242
    SHARED_CALL_USE = 243
    SHARED_CALL_DEFINITION = 244
    PACKAGE = 248
    NAMESPACE = 249
    BASE_NAMESPACE = 250  # From here to NIL, as for the global environment, the type is the whole item.
    NIL = 254
    REFERENCE = 255

cdef enum:  # The other flags.
    HAS_CLASS = 1 << 8
    HAS_ATTRIBUTES = 1 << 9
    HAS_TAG = 1 << 10
    IS_LATIN1 = 1 << 14
    IS_UTF8 = 1 << 15

cdef enum:
    DEPTH_LIMIT = 200
    OBJECT_BYTES = 128  # What an empty array takes in memory.
    CACHED_STRINGS = 1024

cdef uint64_t NA_BITS = 0x7FF00000000007A2, QUIET_BIT = 1ULL << 51

MAX_DEPTH = DEPTH_LIMIT
NA = np.uint64(NA_BITS | QUIET_BIT).view(float)  # The NaN that stands for R's NA, as opposed to R's NaN.

cdef object empty = np.empty, fromiter = np.fromiter
cdef object BOOL = np.dtype(bool), INT64 = np.dtype(np.int64), FLOAT64 = np.dtype(float)
cdef object OBJECT = np.dtype(object)
cdef object ESCAPE = re.compile(rb"\\([0-7]{1,3}|.)")
cdef dict ESCAPED = dict(zip(b"ntvbrfa", b"\n\t\v\b\r\f\a"))


@cython.final
cdef class Node:
    """An item that needs more work before it is a Python value.

    Attributes
    ----------
    kind : "vector", "list", "S4", "code" or "too deep".
        It is "logical" or "integer" for a vector that has NA, and so is held as floats.
    value : the array, or the list's items.
    attributes : by name, each as `Reader.item` gives it.
    """

    cdef readonly str kind
    cdef readonly object value
    cdef readonly dict attributes

    def __cinit__(self, str kind, value, dict attributes):
        self.kind, self.value, self.attributes = kind, value, attributes


cdef inline uint32_t load32(const unsigned char *at, bint big_endian) noexcept nogil:
    if big_endian:
        return <uint32_t>at[0] << 24 | <uint32_t>at[1] << 16 | <uint32_t>at[2] << 8 | at[3]
    return <uint32_t>at[3] << 24 | <uint32_t>at[2] << 16 | <uint32_t>at[1] << 8 | at[0]


cdef inline uint64_t load64(const unsigned char *at, bint big_endian) noexcept nogil:
    if big_endian:
        return <uint64_t>load32(at, True) << 32 | load32(at + 4, True)
    return <uint64_t>load32(at + 4, False) << 32 | load32(at, False)


cdef inline bint is_pair(int kind) noexcept:
    return kind in (PAIRLIST, CLOSURE, PROMISE, CALL, DOTS)


cdef void *address(array) except? NULL:
    """The data of a new array, which the caller keeps alive."""
    cdef Py_buffer view
    PyObject_GetBuffer(array, &view, PyBUF_WRITABLE)
    cdef void *data = view.buf
    PyBuffer_Release(&view)
    return data


def _unescape(match):
    code = match[1]
    return bytes([int(code, 8) & 255 if code[0] in b"01234567" else ESCAPED.get(code[0], code[0])])


cdef object as_list(list items, dict attributes):
    """A list, or a dict if it has distinct names and nothing else; a `Node` if it needs more work."""
    for item in items:
        if type(item) is Node:
            return Node("list", items, attributes)
    if not attributes:
        return items
    names = attributes.get("names")
    if len(attributes) == 1 and type(names) is np.ndarray and names.dtype is OBJECT:
        named = dict(zip(names.tolist(), items))
        if 0 < len(named) == len(items) == len(names):
            return named
    return Node("list", items, attributes)


@cython.final
cdef class Reader:
    """Reads the items of ``content`` from ``start``, where the letter of the format stands.

    ``decode(bytes, is_latin1, native_encoding)`` makes text of a string that is not plainly UTF-8.
    ``expand(name, state, charge)`` gives the values of a compact vector, or None. At most ``allowance`` bytes
    go to what takes more room in memory than in the file. Unless ``trust_utf8``, every unmarked string that
    is not ASCII goes to ``decode``.
    """

    cdef bytes content
    cdef const unsigned char *at
    cdef const unsigned char *end
    cdef bint is_text, big_endian, trust_utf8
    cdef int64_t allowance
    cdef str native_encoding
    cdef object decode, expand
    cdef list references, cached_text
    cdef const unsigned char *cached_at[CACHED_STRINGS]

    def __init__(self, bytes content not None, size_t start, decode, expand, allowance, bint trust_utf8):
        self.content, self.decode, self.expand, self.allowance = content, decode, expand, allowance
        self.at = content
        self.end = self.at + len(content)
        self.references, self.cached_text = [], [None] * CACHED_STRINGS
        self.take(start)
        letter = self.line()
        self.is_text, self.big_endian = letter == b"A", letter == b"X"
        version = self.integer()
        if version not in (2, 3):
            raise ValueError(f"it is in version {version} of R's format, and only 2 and 3 are known")
        self.integer()  # The R that wrote the file,
        self.integer()  # and the oldest that can read it.
        self.native_encoding = self.characters(self.length(1)).decode("latin-1") if version == 3 else "UTF-8"
        self.trust_utf8 = trust_utf8 and self.native_encoding == "UTF-8"

    def read(self):
        """The next item: None, an array, a list or dict of such values, or else a `Node`."""
        return self.item(self.integer(), 0)

    def read_named(self):
        """The items of a workspace, by name. They are stored as attributes are."""
        return self.attributes(-1)

    cpdef charge(self, int64_t size):
        """Count ``size`` bytes against the allowance."""
        self.allowance -= size
        if self.allowance < 0:
            raise ValueError("its objects would take more memory than the limit for a file of its size")

    # Numbers and strings.

    cdef inline const unsigned char *take(self, size_t size) except NULL:
        if size > <size_t>(self.end - self.at):
            raise ValueError("it ends too soon")
        self.at += size
        return self.at - size

    cdef bytes line(self):
        cdef const unsigned char *stop = <const unsigned char *>memchr(self.at, 10, self.end - self.at)
        cdef Py_ssize_t size = (stop if stop else self.end) - self.at
        return self.take(size + 1)[:size].strip()

    cdef inline int32_t integer(self) except? -1:
        if not self.is_text:
            return <int32_t>load32(self.take(4), self.big_endian)
        word = self.line()
        return INT32_MIN if word == b"NA" else int(word)

    cdef Py_ssize_t length(self, int item_size) except -1:
        """A vector's length, which the rest of the file must be able to hold."""
        cdef int64_t n = self.integer()
        if n == -1:  # A long vector's follows in two halves.
            n = <int64_t>(<uint64_t><uint32_t>self.integer() << 32)
            n |= <uint32_t>self.integer()
        if n < 0 or n > (self.end - self.at) // (1 if self.is_text else item_size):
            raise ValueError(f"a vector claims {n:,} values, which the rest of the file cannot hold")
        return n

    cdef bytes characters(self, Py_ssize_t size):
        return ESCAPE.sub(_unescape, self.line()) if self.is_text else self.take(size)[:size]

    cdef object integers(self, bint logical):
        """As int64 or bool; as float64 if one is missing."""
        cdef Py_ssize_t i, n = self.length(4)
        cdef bint missing = False, big_endian = self.big_endian
        cdef const unsigned char *source
        values = empty(n, INT64)
        cdef int64_t *out = <int64_t *>address(values)
        if self.is_text:
            for i in range(n):
                out[i] = self.integer()
                missing |= out[i] == INT32_MIN
        else:
            source = self.take(4 * n)
            for i in range(n):
                out[i] = <int32_t>load32(source + 4 * i, big_endian)
                missing |= out[i] == INT32_MIN
        if missing:
            return np.where(values == INT32_MIN, NA, values)
        return values.astype(BOOL) if logical else values

    cdef object doubles(self, int parts, bint keep_bits):
        """R's NA is a signalling NaN, which makes NumPy warn. It is made quiet, unless ``keep_bits``."""
        cdef Py_ssize_t i, n = parts * self.length(8 * parts)
        cdef bint big_endian = self.big_endian
        cdef const unsigned char *source
        cdef uint64_t bits
        values = empty(n, FLOAT64)
        cdef char *out = <char *>address(values)
        if self.is_text:
            for i in range(n):
                word = self.line().decode("latin-1")
                values[i] = NA if word == "NA" else float.fromhex(word) if "x" in word else float(word)
            return values
        source = self.take(8 * n)
        for i in range(n):
            bits = load64(source + 8 * i, big_endian)
            if bits << 1 == NA_BITS << 1 and not keep_bits:
                bits |= QUIET_BIT
            memcpy(out + 8 * i, &bits, 8)
        return values

    cdef object raw(self):
        cdef Py_ssize_t n = self.length(1)
        if self.is_text:
            return np.array([int(self.line(), 16) for _ in range(n)], np.uint8)
        return np.frombuffer(self.take(n)[:n], np.uint8).copy()

    cdef object text(self, const unsigned char *data, Py_ssize_t size, int flags):
        cdef Py_ssize_t i
        cdef unsigned char bits = 0
        for i in range(size):
            bits |= data[i]
        if bits < 128 or flags & IS_UTF8 or (self.trust_utf8 and not flags & IS_LATIN1):
            try:
                return PyUnicode_DecodeUTF8(<const char *>data, size, NULL)
            except UnicodeDecodeError:
                pass
        return self.decode(data[:size], flags & IS_LATIN1 != 0, self.native_encoding)

    cdef Py_ssize_t string_size(self, int flags) except -2:
        """The bytes in a string; -1 for NA."""
        cdef int32_t size = self.integer()
        if flags & 255 != STRING or size < -1:
            raise ValueError("a string is malformed")
        return size

    cdef object string(self):
        cdef const unsigned char *start = self.at
        cdef int flags = self.integer()
        cdef Py_ssize_t i, size = self.string_size(flags)
        if size == -1:
            return None
        if self.is_text:
            data = self.characters(size)
            return self.text(data, len(data), flags)
        # A column repeats a few labels, which share one object through a direct-mapped cache. An earlier
        # string's bytes lie before this one's, so the comparison stays within the file.
        self.take(size)
        cdef size_t slot = 0
        for i in range(size):
            slot = 31 * slot + start[8 + i]
        slot %= CACHED_STRINGS
        if not self.cached_at[slot] or memcmp(self.cached_at[slot], start, 8 + size):
            self.cached_text[slot] = self.text(start + 8, size, flags)
            self.cached_at[slot] = start
        return self.cached_text[slot]

    # Symbols and environments are written once, and later referred to by number.

    cdef Py_ssize_t reference(self, int flags) except -1:
        cdef Py_ssize_t number = flags >> 8 or self.integer()
        if not 0 < number <= len(self.references):
            raise ValueError("it refers to an object that it does not hold")
        return number - 1

    cdef Py_ssize_t new_symbol(self) except -1:
        """Keep its bytes, which need decoding only if it turns out to name data."""
        cdef int flags = self.integer()
        cdef Py_ssize_t size = self.string_size(flags)
        self.charge(OBJECT_BYTES)
        self.references.append((b"NA" if size == -1 else self.characters(size), flags))
        return len(self.references) - 1

    cdef str name(self):
        cdef int flags = self.integer()
        if flags & 255 not in (SYMBOL, REFERENCE):
            raise ValueError("a name is malformed")
        cdef Py_ssize_t k = self.new_symbol() if flags & 255 == SYMBOL else self.reference(flags)
        symbol = self.references[k]
        if symbol is None:
            raise ValueError("a name is malformed")
        if type(symbol) is tuple:
            symbol = self.references[k] = self.text(<bytes>symbol[0], len(symbol[0]), symbol[1])
        return symbol

    # Data.

    cdef object item(self, int flags, int depth):
        cdef int kind = flags & 255
        if kind == NIL:
            return None
        self.charge(OBJECT_BYTES)
        if depth > DEPTH_LIMIT:
            self.skip(flags, 0)
            return Node("too deep", None, {})
        if kind == PAIRLIST:
            return self.pairlist(flags, depth)
        if kind == COMPACT:
            return self.compact(depth)
        if kind == LOGICAL or kind == INTEGER:
            value = self.integers(kind == LOGICAL)
        elif kind == DOUBLE:
            value = self.doubles(1, flags & HAS_CLASS)  # bit64 stores its integers in doubles.
        elif kind == COMPLEX:
            value = self.doubles(2, False).view(complex)
        elif kind == RAW:
            value = self.raw()
        elif kind == CHARACTER:
            strings = [self.string() for _ in range(self.length(8))]
            value = fromiter(strings, OBJECT, len(strings))
        elif kind == LIST:
            value = [self.item(self.integer(), depth + 1) for _ in range(self.length(4))]
        elif kind == S4:
            value = None
        else:
            self.skip(flags, 0)
            return Node("code", None, {})
        attributes = self.attributes(depth) if flags & HAS_ATTRIBUTES else {}
        if kind == LIST:
            return as_list(value, attributes)
        if kind == S4:
            return Node("S4", None, attributes)
        if (kind == LOGICAL or kind == INTEGER) and value.dtype is FLOAT64:
            return Node("logical" if kind == LOGICAL else "integer", value, attributes)
        return Node("vector", value, attributes) if attributes else value

    cdef dict attributes(self, int depth):
        cdef dict found = {}
        cdef int flags = self.integer()
        while flags & 255 != NIL:
            if flags & 255 != PAIRLIST or flags & HAS_ATTRIBUTES or not flags & HAS_TAG:
                raise ValueError("a list of named items is malformed")
            name = self.name()
            found[name] = self.item(self.integer(), depth + 1)
            flags = self.integer()
        return found

    cdef object pairlist(self, int flags, int depth):
        """As a list. A last cell that points to a value, not to NULL, makes that the last item."""
        cdef list names = [], items = []
        cdef dict attributes = {}
        while flags & 255 == PAIRLIST:
            if flags & HAS_ATTRIBUTES:
                attributes.update(self.attributes(depth))
            names.append(self.name() if flags & HAS_TAG else "")
            items.append(self.item(self.integer(), depth + 1))
            flags = self.integer()
        if flags & 255 != NIL:
            names.append("")
            items.append(self.item(flags, depth + 1))
        if any(names):
            attributes["names"] = fromiter(names, OBJECT, len(names))
        return as_list(items, attributes)

    cdef object compact(self, int depth):
        """An ALTREP vector: a pairlist that begins with its class's name, then its state and attributes."""
        if self.integer() != PAIRLIST:
            raise ValueError("a compact vector is malformed")
        name = self.name()
        self.skip(self.integer(), 0)
        value = self.expand(name, self.item(self.integer(), depth + 1), self.charge)
        attributes = self.attributes(depth)
        kind = "vector"
        if value is None:
            return Node("code", None, {})
        if type(value) is Node:
            kind, value = value.kind, value.value
        if kind == "list" or type(value) in (list, dict):
            return as_list(list(value.values()) if type(value) is dict else value, attributes)
        return Node(kind, value, attributes) if attributes or kind != "vector" else value

    # Code. Each item says how many others it holds, so counting those still to come replaces recursion:
    # a formula of ten thousand terms nests that deep.

    cdef int skip(self, int flags, int depth) except -1:
        cdef int64_t pending = 1
        while True:
            pending += self.skip_content(flags, depth) - 1
            if not pending:
                return 0
            flags = self.integer()

    cdef Py_ssize_t skip_content(self, int flags, int depth) except -1:
        """Step over what an item holds itself, and count the items that follow as its parts."""
        cdef int kind = flags & 255
        cdef Py_ssize_t size, parts = flags & HAS_ATTRIBUTES != 0
        if kind in (BASE_ENVIRONMENT, EMPTY_ENVIRONMENT) or BASE_NAMESPACE <= kind <= NIL:
            return 0
        if kind == REFERENCE:
            self.reference(flags)
            return 0
        if kind in (ENVIRONMENT, POINTER, WEAK_REFERENCE, PACKAGE, NAMESPACE):
            self.references.append(None)
        if is_pair(kind):
            parts += 3 if flags & HAS_TAG else 2
        elif kind == SYMBOL:
            self.new_symbol()
        elif kind == ENVIRONMENT:
            self.integer()  # Whether it is locked.
            parts = 4  # Its parent, frame, hash table and attributes.
        elif kind == PACKAGE or kind == NAMESPACE:
            self.integer()
            parts = self.length(8)
        elif kind == POINTER:
            parts += 2
        elif kind == COMPACT:
            parts = 3
        elif kind in (CHARACTER, LIST, EXPRESSION):
            parts += self.length(4)
        elif kind == STRING:
            size = self.string_size(flags)
            if size >= 0:
                self.characters(size)
        elif kind == SPECIAL or kind == BUILTIN:
            self.characters(self.length(1))
        elif kind == LOGICAL or kind == INTEGER:
            self.skip_numbers(4, 1)
        elif kind == DOUBLE or kind == COMPLEX:
            self.skip_numbers(8, 2 if kind == COMPLEX else 1)
        elif kind == RAW:
            self.skip_numbers(1, 1)
        elif kind == BYTECODE:
            self.skip_bytecode(depth + 1)
        elif kind != S4 and kind != WEAK_REFERENCE:
            raise ValueError(f"it holds an item of the unknown type {kind}")
        return parts

    cdef int skip_numbers(self, int size, int parts) except -1:
        cdef Py_ssize_t n = parts * self.length(size * parts)
        if self.is_text:
            for _ in range(n):
                self.line()
        else:
            self.take(size * n)
        return 0

    cdef int skip_bytecode(self, int depth) except -1:
        """Instructions, then constants. A constant, and each half of a call among them, follows its type."""
        if depth > DEPTH_LIMIT:
            raise ValueError(f"its compiled code is nested more than {DEPTH_LIMIT} deep")
        self.integer()  # The number of calls that are shared.
        cdef int kind = BYTECODE
        cdef int64_t pending = 1
        while True:
            if kind == SHARED_CALL_DEFINITION:
                self.integer()
                kind = self.integer()
            if kind == PAIRLIST_WITH_ATTRIBUTES or kind == CALL_WITH_ATTRIBUTES:
                self.skip(self.integer(), depth)
                kind = CALL
            if kind == SHARED_CALL_USE:
                self.integer()
            else:
                self.skip(self.integer(), depth)  # The instructions, a call's tag, or any other constant.
            if kind == BYTECODE:
                pending += self.length(4)
            elif kind == PAIRLIST or kind == CALL:
                pending += 2
            pending -= 1
            if not pending:
                return 0
            kind = self.integer()
