"""Git, worker processes and atomic files."""
