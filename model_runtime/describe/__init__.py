"""Describe Object: a whole articulated object from words or a picture (ArtFormer)."""
