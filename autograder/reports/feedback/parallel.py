"""Distributes the pages of a large class over forked processes."""

import multiprocessing
import os
import sys
from collections.abc import Callable, Sequence

MIN_ITEMS_PER_PROCESS = 50


def run_in_parallel[Item](function: Callable[[Item], None], items: Sequence[Item]) -> None:
    """Call the idempotent `function` on each item.

    A chunk that fails in a child process is retried in this one, so that its exception propagates.
    """
    cpu_count = (os.process_cpu_count() or 1) if sys.platform == "linux" else 1
    process_count = max(1, min(cpu_count, len(items) // MIN_ITEMS_PER_PROCESS))

    def run_chunk(chunk: Sequence[Item]) -> None:
        for item in chunk:
            function(item)

    def run_in_child(chunk: Sequence[Item]) -> None:
        try:
            run_chunk(chunk)
        except Exception, KeyboardInterrupt:
            sys.exit(1)

    # The first item warms the caches, which each child inherits.
    run_chunk(items[:1])
    parent_chunk, *chunks = (items[1 + start :: process_count] for start in range(process_count))
    context = multiprocessing.get_context("fork")
    children = [context.Process(target=run_in_child, args=[chunk], daemon=True) for chunk in chunks]
    for child in children:
        child.start()
    run_chunk(parent_chunk)
    for child, chunk in zip(children, chunks, strict=True):
        child.join()
        if child.exitcode:
            run_chunk(chunk)
