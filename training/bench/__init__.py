"""The paper's tables, measured on this project."""
