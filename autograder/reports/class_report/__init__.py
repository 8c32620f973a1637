"""A page for the instructor: how the class did, and what to reteach."""
