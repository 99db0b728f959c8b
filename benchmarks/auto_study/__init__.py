"""The study on which the automatic rule was developed and is measured."""
