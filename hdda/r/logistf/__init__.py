"""The logistf package: Firth's logistic regression."""
