"""The shift-reduce system for CCG, after Zhang and Clark (2011)."""
