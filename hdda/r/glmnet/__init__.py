"""Counterparts of R's glmnet package."""
