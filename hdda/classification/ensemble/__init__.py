"""Many linear rules on views of the features, weighed by cross-validation and added into one."""
