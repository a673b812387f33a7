"""Calling a user's function in higher precision, where its code allows that."""

import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from types import FunctionType, SimpleNamespace
from typing import Any

import mpmath
import numpy as np

DIGITS = 60
_MP = mpmath.mp.clone()
_MP.dps = DIGITS
_NAMES = "sqrt exp log sin cos tan sinh cosh tanh log1p expm1 log10 floor ceil".split()  # noqa: SIM905
_FUNCTIONS = {name: getattr(_MP, name) for name in _NAMES} | {"log2": lambda x: _MP.log(x, 2)}
_AS_FLOAT = _MP.mpf.__float__


def _refuse(number: Any) -> float:
    raise TypeError("this would fall back to double precision")


# On an array of objects, NumPy's `sqrt` calls each entry's method of that name.
for _name, _function in _FUNCTIONS.items():
    setattr(_MP.mpf, _name, lambda number, function=_function: function(number))
_MP.mpf.__float__ = _refuse


def precisely(
    function: Callable[..., Mapping[str, Any]], inputs: Mapping[str, Any], **settings: Any
) -> dict[str, Any] | None:
    """What the function returns when its inputs have DIGITS digits; None if it cannot take them.

    It cannot if it passes them to compiled code, such as LAPACK's, or makes floats of them.
    """
    if not isinstance(function, FunctionType):
        return None
    swapped: dict[int, Any] = {id(math): SimpleNamespace(**vars(math) | _FUNCTIONS)}
    swapped |= {id(getattr(math, name)): precise for name, precise in _FUNCTIONS.items()}
    names = {name: swapped.get(id(value), value) for name, value in function.__globals__.items()}
    twin = FunctionType(function.__code__, names, None, function.__defaults__, function.__closure__)
    twin.__kwdefaults__ = function.__kwdefaults__
    widen = np.frompyfunc(_MP.mpf, 1, 1)
    wide = {k: widen(v) if np.asarray(v).dtype.kind == "f" else v for k, v in inputs.items()}
    with suppress(Exception):  # any of the user's code may refuse these numbers
        found = twin(**wide, **settings)
        if any(isinstance(value, _MP.mpf) for value in found.values()):
            return {
                k: _AS_FLOAT(v) if isinstance(v, _MP.mpf) else float(v) for k, v in found.items()
            }
    return None
