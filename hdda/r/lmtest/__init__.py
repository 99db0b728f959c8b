"""lmtest: tests of coefficients and of nested models."""
