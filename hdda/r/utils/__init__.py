"""Counterparts of R's utils package."""
