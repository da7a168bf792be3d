"""The exact check of a part's whole motion."""
