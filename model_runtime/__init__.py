"""The pipeline, its networks and the command line. Nothing here imports bpy."""
