"""The hashed sparse linear scorer."""
