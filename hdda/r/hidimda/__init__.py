"""Counterparts of R's HiDimDA package."""
