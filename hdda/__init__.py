"""R's calls, R's numbers and R's printed output for classification.

Each public name is imported on first use; ``__init__.pyi`` lists where it lives.
"""

import lazy_loader

__version__ = "0.2.0"

_load, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
__all__ = [name for name in __all__ if name != "sklearn"]  # a star import must not shadow scikit-learn


def __getattr__(name: str) -> object:
    """Load a public name. For an R function that hdda lacks, the error gives the usual substitute."""
    if name not in __all__ and not name.startswith("_"):
        from hdda.porting.table import advice_for

        if advice := advice_for(name):
            raise AttributeError(f"hdda has no {name}: {advice}")
    return _load(name)
