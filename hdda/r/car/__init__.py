"""car: variance inflation factors, and tests of types II and III."""
