"""The parts of docs/speed.md. Their methods are in notes/speed.md."""
