"""The parts of docs/results.md. Their methods are in notes/results.md."""
