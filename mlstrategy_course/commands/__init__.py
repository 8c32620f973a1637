"""The commands that this course adds to `autograder`."""
