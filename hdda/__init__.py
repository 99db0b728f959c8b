"""R's calls, R's numbers and R's printed output for classification.

Each public name is imported on first use; ``__init__.pyi`` lists where it lives.
"""

import lazy_loader

__version__ = "0.1.0"

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
__all__ = [name for name in __all__ if name != "sklearn"]  # a star import must not shadow scikit-learn
