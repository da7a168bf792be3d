"""Measures what is there: openings, fronts, grips, curvature and the joints of existing parts."""
