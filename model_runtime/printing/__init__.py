"""From parts in a scene to pieces that print and work in the hand. Settings are millimetres on the print."""
