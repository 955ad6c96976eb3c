"""The measurements behind docs/results.md and docs/speed.md: `python -m benchmarks --help`."""
