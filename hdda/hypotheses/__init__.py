"""The distributions and the statistics of the classical tests."""
