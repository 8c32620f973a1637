"""Generates the student version of an assignment, checks it, and distributes it."""
