"""The extension module. `native/backend.rs` documents it."""

from collections.abc import Callable
from typing import Any, TypeAlias, final

from ._rows import LongBoard

_Input: TypeAlias = tuple[object, object, int | None]
_Report: TypeAlias = Callable[[int, int, float | None, list[LongBoard]], object] | None
_EverySolution: TypeAlias = tuple[bool, bool, int | None]
_Common: TypeAlias = tuple[str, str, float | None, bool]
_Ended: TypeAlias = tuple[bool, tuple[Any, ...], BaseException | None]

VERSION: str

def is_one_board(value: object, width: int | None) -> bool: ...
def run_command(arguments: list[str]) -> int: ...

@final
class Backend:
    @staticmethod
    def local(workers: int | None, cache_dir: str | None, memory: int | str | None) -> Backend: ...
    @staticmethod
    def remote(
        servers: tuple[str, ...],
        token: str | None,
        ca: bytes | None,
        identity: tuple[bytes, bytes] | None,
        tls_server_name: str | None,
        streams: int,
        retry_for: float,
    ) -> Backend: ...
    def is_inherited(self) -> bool: ...
    def is_fetching_tables(self) -> bool: ...
    def solve(
        self,
        boards: _Input,
        arguments: tuple[bool, bool, bool, str | None, _EverySolution, _Common],
        report: _Report,
    ) -> _Ended: ...
    def verify(
        self,
        boards: _Input,
        spell: Callable[[bool], list[str]],
        arguments: tuple[bool, _Common],
        report: _Report,
    ) -> _Ended: ...
    def generate(
        self,
        wanted: dict[str, Any],
        chunks: tuple[int, Callable[..., object]] | None,
        report: _Report,
    ) -> tuple[tuple[Any, ...], BaseException | None]: ...
