"""R's leaps package: the best subsets of a regression's features."""
