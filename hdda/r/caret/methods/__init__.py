"""The methods of `train`: how each is fitted, predicts, and lays out its default grid."""
