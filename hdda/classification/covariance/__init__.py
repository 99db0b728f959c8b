"""Estimates of the within-class covariance, each of the form diagonal plus low rank."""
