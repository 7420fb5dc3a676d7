"""Programs and their bugs, by language."""
