"""One thin operator for each action."""
