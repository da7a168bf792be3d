"""The command line, job files, batches and the worker."""
