"""The discriminant with a sparse inverse covariance, learnt from the data."""
