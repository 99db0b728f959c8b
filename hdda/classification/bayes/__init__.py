"""Naive Bayes: `rule` adds up the log densities of features that are independent within each class."""
