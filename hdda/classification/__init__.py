"""Classifiers on arrays: class moments, covariance estimates and the rules built on them."""
