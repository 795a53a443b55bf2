"""The methods. Any module or package here that defines `METHOD` is one.

All of them are imported just to list flags and controls, so they import SciPy, scikit-learn and
Numba only inside the functions that run.
"""

import pkgutil
from collections.abc import Mapping
from functools import cache
from importlib import import_module

from eigenlens.core.method import Method


@cache
def methods() -> Mapping[str, Method]:
    names = [module.name for module in pkgutil.iter_modules(__path__)]
    modules = [import_module(f"{__name__}.{name}") for name in names]
    found = [module.METHOD for module in modules if hasattr(module, "METHOD")]
    return {method.name: method for method in sorted(found, key=lambda method: method.order)}
