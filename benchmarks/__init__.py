"""kb beside its peers. Run `python -m benchmarks`."""
