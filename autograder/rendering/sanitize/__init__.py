"""Sanitizes student-written text and cell outputs for display in a browser."""
