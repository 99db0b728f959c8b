"""Least squares, generalised linear models and the lasso, on arrays."""
