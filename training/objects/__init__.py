"""Whole objects as articulation trees, with captions and pictures: what Describe Object is trained on."""
