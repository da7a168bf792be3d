"""Procedural furniture and the training that makes the shipped weights."""
