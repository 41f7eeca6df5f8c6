from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from ._matrix import Matrix
from ._options import Options

VERSION: str

class MatrixError(ValueError): ...

def check(beta: Matrix) -> str: ...
def rank(
    beta: Matrix,
    topics: Sequence[int],
    counts: NDArray[np.float64] | None,
    options: Options,
    meanwhile: Callable[[], None] | None,
) -> tuple[NDArray[np.int64], NDArray[np.uint32], NDArray[np.float64]]: ...
def exclusivity(
    beta: Matrix, topics: Sequence[int], options: Options, meanwhile: Callable[[], None] | None
) -> list[float]: ...
def first_bad_term(terms: Sequence[object]) -> int | None: ...
def instruction_set() -> str: ...
def take(terms: Sequence[str], columns: NDArray[np.uint32]) -> list[str]: ...
