"""The schema, its migrations, and every read and write of a course's stored state.

Start at `store.py`. docs/storage.md describes the formats.
"""
