"""The notebook model: parsing, cell roles, tags and the `autograder` metadata."""
