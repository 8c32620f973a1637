"""One module for each LMS. `autograder.lms.registry` lists them."""
