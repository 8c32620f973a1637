"""Converts stored state to the current schema, one version at a time, in a single transaction.

To change the schema, increase `SCHEMA_VERSION` and append a function to `MIGRATIONS`.
"""

import logging

import msgspec

from autograder.errors import MigrationError
from autograder.storage.migrations import v1
from autograder.storage.schema import METADATA, SCHEMA_TABLE, SCHEMA_VERSION
from autograder.storage.store import Store

MIGRATIONS = [v1.migrate_unversioned_state]
"""The function at index N converts schema version N to N + 1."""

logger = logging.getLogger(__name__)


def migrate_store(store: Store, version: int) -> None:
    if version > SCHEMA_VERSION:
        raise MigrationError(
            f"The gradebook has schema version {version}, and this autograder knows only up to "
            f"{SCHEMA_VERSION}. Install the release that last wrote to it."
        )
    logger.info("Migrating the gradebook from schema version %d to %d", version, SCHEMA_VERSION)
    # Python's SQLite driver would otherwise commit each CREATE TABLE by itself.
    store.execute_on_sqlite("BEGIN IMMEDIATE")
    METADATA.create_all(store.session.connection())
    try:
        for migrate in MIGRATIONS[version:]:
            migrate(store)
    except (msgspec.MsgspecError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise MigrationError(
            f"The course's stored state cannot be upgraded ({error!r:.200}), so nothing was "
            "changed. Restore the gradebook from a backup, or run with --verbose for details."
        ) from error
    store.session.execute(SCHEMA_TABLE.delete())
    store.session.execute(
        SCHEMA_TABLE.insert().values(version=SCHEMA_VERSION, last_transaction_id="")
    )
    store.commit()
