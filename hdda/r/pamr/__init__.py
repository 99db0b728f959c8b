"""Counterparts of R's pamr package."""
