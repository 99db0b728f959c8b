"""Counterparts of R's MASS package."""
