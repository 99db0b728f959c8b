"""The lasso and the elastic net: paths of solutions and their cross-validation."""
