"""Turns submitted files into a script: notebook selection, cell alignment and compilation."""
