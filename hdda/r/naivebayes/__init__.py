"""The naivebayes package: normal, kernel, Poisson, Bernoulli and word-count densities."""
