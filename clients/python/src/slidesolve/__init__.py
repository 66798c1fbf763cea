"""Solves sliding-tile puzzles in bulk, with proven step counts.

>>> import slidesolve
>>> slidesolve.solve("1 3 0/4 2 5/7 8 6").steps
4

The functions here run in this process, on a `Solver` with the default settings. A `Client` has the
same methods, and runs them on servers. NumPy is imported only when an array is needed.
"""

from ._client import Client
from ._errors import Error, ServiceError, StatusCode, UnansweredError
from ._native import VERSION
from ._results import Generated, Scores, Solutions
from ._rows import GeneratedBoard, LongBoard, Outcome, Score, Solution, Verdict
from ._solver import DEFAULT, Solver

__version__ = VERSION

solve = DEFAULT.solve
solve_async = DEFAULT.solve_async
solve_chunks = DEFAULT.solve_chunks
verify = DEFAULT.verify
verify_async = DEFAULT.verify_async
verify_chunks = DEFAULT.verify_chunks
generate = DEFAULT.generate
generate_async = DEFAULT.generate_async
generate_chunks = DEFAULT.generate_chunks

__all__ = [
    "Client",
    "Error",
    "Generated",
    "GeneratedBoard",
    "LongBoard",
    "Outcome",
    "Score",
    "Scores",
    "ServiceError",
    "Solution",
    "Solutions",
    "Solver",
    "StatusCode",
    "UnansweredError",
    "Verdict",
    "__version__",
    "generate",
    "generate_async",
    "generate_chunks",
    "solve",
    "solve_async",
    "solve_chunks",
    "verify",
    "verify_async",
    "verify_chunks",
]
