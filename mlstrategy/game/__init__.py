"""Twelve weeks in Peacetopia. Read `cities`, `training`, `outcomes` and `rules`, in that order.

`replay` looks back on a game. `screens` and `charts` draw one, `session` plays it from a list of
moves, and `board` puts it in a notebook or on a page. Only `board` needs more than numpy.
"""
