"""Boxes, triangles and solids. Nothing here knows what furniture is."""
