"""Turns book/ and exercises/ into the site, notebooks and assignments."""
