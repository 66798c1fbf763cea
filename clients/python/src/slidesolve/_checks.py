"""`check=True`: raising if any board was not answered. Every such board has a detail."""

from ._errors import UnansweredError
from ._results import Scores, Solutions
from ._rows import Outcome, Score, Solution, Verdict

# An optimal board that has a detail was proven in time, but its best moves or count were not.
_UNANSWERED_OUTCOMES = frozenset(Outcome) - {Outcome.FEASIBLE, Outcome.UNSOLVABLE}
# Wrong and malformed moves are answers.
_UNANSWERED_VERDICTS = frozenset({Verdict.INVALID_BOARD, Verdict.INTERNAL_ERROR})


def check_row(row: Solution | Score) -> None:
    """Checks a row that has a detail."""
    code = row.outcome if isinstance(row, Solution) else row.verdict
    if code in (_UNANSWERED_OUTCOMES if isinstance(row, Solution) else _UNANSWERED_VERDICTS):
        raise _error(f"the board was not answered ({code}: {row.detail})", row)


def check_rows(result: Solutions | Scores, offset: int = 0) -> None:
    """Checks a result that comes after `offset` other boards."""
    if not result.details:
        return
    indexes = list(result.details)
    if isinstance(result, Solutions):
        codes, unanswered = (
            result.outcomes,
            {code.value: str(code) for code in _UNANSWERED_OUTCOMES},
        )
    else:
        codes, unanswered = (
            result.verdicts,
            {code.value: str(code) for code in _UNANSWERED_VERDICTS},
        )
    pairs = zip(indexes, codes[indexes].tolist(), strict=True)
    if failed := [(index, code) for index, code in pairs if code in unanswered]:
        index, code = min(failed)
        raise _error(
            f"{len(failed)} of {len(result)} boards were not answered; the first is at index "
            f"{offset + index} ({unanswered[code]}: {result.details[index]})",
            result,
        )


def _error(message: str, partial: object) -> UnansweredError:
    error = UnansweredError(message)
    error.partial = partial
    return error
