"""The classical tests of R's stats package."""
