"""The pROC package: ROC curves, their areas, intervals and comparisons."""
