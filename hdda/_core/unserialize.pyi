from collections.abc import Callable
from typing import Any, final

MAX_DEPTH: int
NA: float

@final
class Node:
    @property
    def kind(self) -> str: ...
    @property
    def value(self) -> Any: ...
    @property
    def attributes(self) -> dict[str, Any]: ...
    def __new__(cls, kind: str, value: Any, attributes: dict[str, Any]) -> Node: ...

@final
class Reader:
    def __init__(
        self,
        content: bytes,
        start: int,
        decode: Callable[[bytes, bool, str], str],
        expand: Callable[[str, Any, Callable[[int], None]], Any],
        allowance: int,
        trust_utf8: bool,
    ) -> None: ...
    def read(self) -> Any: ...
    def read_named(self) -> dict[str, Any]: ...
    def charge(self, size: int) -> None: ...
