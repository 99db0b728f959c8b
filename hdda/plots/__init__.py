"""Drawing, with matplotlib. Each function takes arrays and labels and returns its axes."""
