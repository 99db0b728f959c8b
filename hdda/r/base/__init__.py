"""Counterparts of R's base package."""
