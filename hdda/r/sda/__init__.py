"""Counterparts of R's sda package."""
