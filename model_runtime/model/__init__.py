"""The types that every other package deals in. They need only numpy, so Blender shares them."""
