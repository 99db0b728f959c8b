"""Speed and memory of hdda beside its peers."""
