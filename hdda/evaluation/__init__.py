"""Folds, risk estimates and comparisons of rules, on arrays."""
