"""Reading and writing files, a format to a module."""
