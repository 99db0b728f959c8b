"""The caret package: measures, splits and tuning."""
