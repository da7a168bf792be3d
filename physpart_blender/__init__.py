"""From the scene to arrays and back. Imports bpy and numpy, never torch."""
