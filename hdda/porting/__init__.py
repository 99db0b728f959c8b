"""What ports from R: the table of substitutes and traps, and the scan of a script against it."""
