"""The papers' tables, measured on this project."""
