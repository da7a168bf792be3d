"""Match siblings: finds the missing part elsewhere on the furniture, and reuses it."""
