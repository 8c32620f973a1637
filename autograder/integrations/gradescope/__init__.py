"""Builds the autograder zip for Gradescope, and grades inside its container."""
