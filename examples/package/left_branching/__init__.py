"""A parser and a metric for parser-workbench. pyproject.toml names them."""
