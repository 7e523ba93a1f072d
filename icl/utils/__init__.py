"""Errors, atomic writes, label encoding and other helpers that import nothing else from the project."""
