"""Runs a submission and its tests in two sandboxed processes. Independent of the gradebook."""
