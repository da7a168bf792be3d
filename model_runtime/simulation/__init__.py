"""Articulated objects for simulators, and a gripper that tries them."""
