"""Counterparts of R's stats package."""
