"""Trains the network that ranks Make Openable's fronts, on procedural furniture."""
