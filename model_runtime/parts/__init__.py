"""Builds one part for a placement: generates or copies it, meshes it, fits it and checks it."""
