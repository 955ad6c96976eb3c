"""The types of constants: declared in files, or inferred from a corpus."""
