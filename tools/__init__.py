"""Scripts for working on the project. Run them through dev.py."""
