"""Counterparts of R's rda package."""
