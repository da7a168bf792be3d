"""Procedural articulated furniture, built with x across, y up and z out of its front."""
