"""Setting up this book's course: for an instructor, for a simulated class, or for one learner."""
