"""The ROCR package: any measure of a score against any other."""
