"""The package's exceptions. Arguments that cannot be used raise ValueError or TypeError instead."""

from collections.abc import Sequence
from enum import Enum
from typing import Any

from ._rows import LongBoard


class StatusCode(Enum):
    """A gRPC status. It equals the member of `grpc.StatusCode` that has its name."""

    OK = 0
    CANCELLED = 1
    UNKNOWN = 2
    INVALID_ARGUMENT = 3
    DEADLINE_EXCEEDED = 4
    NOT_FOUND = 5
    ALREADY_EXISTS = 6
    PERMISSION_DENIED = 7
    RESOURCE_EXHAUSTED = 8
    FAILED_PRECONDITION = 9
    ABORTED = 10
    OUT_OF_RANGE = 11
    UNIMPLEMENTED = 12
    INTERNAL = 13
    UNAVAILABLE = 14
    DATA_LOSS = 15
    UNAUTHENTICATED = 16

    def __eq__(self, other: object) -> bool:
        is_status = isinstance(other, Enum) and type(other).__name__ == "StatusCode"
        return is_status and getattr(other, "name", None) == self.name

    __hash__ = Enum.__hash__


class Error(Exception):
    """A job did not give an answer for every board."""

    partial: Any = None
    """What the method would have returned, for the boards that have a result."""

    long_boards: Sequence[LongBoard] = ()
    """The bounds of any long boards that were still being searched."""


class UnansweredError(Error):
    """Some board was invalid, reached a limit or met a fault. `partial` has every result."""


class ServiceError(Error):
    """A call to a server failed. `partial` covers the first boards, up to the failure."""

    def __init__(self, message: str, code: int = StatusCode.UNKNOWN.value) -> None:
        super().__init__(message)
        self.code = StatusCode(code)
        """The call's last status."""
