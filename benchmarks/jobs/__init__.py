"""The jobs to time, a module for each area."""
