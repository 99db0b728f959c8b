"""The rule that chooses its own covariance and features."""
