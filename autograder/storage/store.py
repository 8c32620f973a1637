"""Opens a course's stored state: takes the lock, recovers an interrupted command, and migrates."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import cast

from filelock import FileLock, Timeout
from nbgrader import api, dbutil
from sqlalchemy import inspect, make_url, select, text
from sqlalchemy.exc import DBAPIError
from sqlalchemy.orm import Session

from autograder.course import Course
from autograder.errors import StorageError, translate_os_errors
from autograder.storage.file_transaction import FileTransaction
from autograder.storage.schema import SCHEMA_TABLE, SCHEMA_VERSION

LOCK_FILENAME = ".autograder.lock"
_ADVICE_BY_MESSAGE = {
    "disk I/O": "Free some disk space, and run the command again.",
    "is full": "Free some disk space, and run the command again.",
    "readonly": "Run the command where you may write, or on a copy of the course.",
    "unable to open": "Check that you may write to it, and to its directory.",
    "": "Close other programs that hold it; if it is from an older nbgrader, back it up and run: "
    "nbgrader db upgrade",
}

logger = logging.getLogger(__name__)


def _get_alembic_version() -> str | None:
    from alembic.script import ScriptDirectory

    return ScriptDirectory(dbutil.ALEMBIC_DIR).get_current_head()


# For a new gradebook nbgrader runs the `alembic` program, which is not on PATH unless the
# environment is activated.
api.get_alembic_version = _get_alembic_version


class Store:
    """One transaction over the gradebook and the course's files.

    Only modules in `storage` use `session`. Other packages pass the store to their functions.
    """

    def __init__(self, course: Course, gradebook: api.Gradebook) -> None:
        self.course, self.gradebook = course, gradebook
        self.session = cast(Session, gradebook.db())
        self.files = FileTransaction(course.root)

    def commit(self) -> None:
        """Commit the database and the file changes together, and start a new transaction."""
        if self.files.has_changes:
            self.session.execute(SCHEMA_TABLE.update().values(last_transaction_id=self.files.id))
        self.session.commit()
        committed, self.files = self.files, FileTransaction(self.course.root)
        committed.finish()

    def roll_back(self) -> None:
        self.session.rollback()
        # An interrupt can arrive just after the database has committed.
        self.resolve_transaction(self.files)

    def resolve_transaction(self, transaction: FileTransaction) -> None:
        """Keep the file changes if the database committed them, or else reverse them."""
        is_committed = transaction.has_changes and self._read_schema_row()[1] == transaction.id
        transaction.finish() if is_committed else transaction.roll_back()

    def read_schema_version(self) -> int:
        """Return 0 for a gradebook from stock nbgrader, or from release 0.1.0 or 0.2.0."""
        return self._read_schema_row()[0]

    def _read_schema_row(self) -> tuple[int, str]:
        if not inspect(self.session.connection()).has_table(SCHEMA_TABLE.name):
            return 0, ""
        row = self.session.execute(select(SCHEMA_TABLE)).first()
        return (row.version, row.last_transaction_id) if row else (0, "")

    def execute_on_sqlite(self, statement: str) -> None:
        if self.gradebook.engine.name == "sqlite":
            self.session.execute(text(statement))


@contextmanager
def lock_course(course: Course) -> Iterator[None]:
    """Wait for any other command in this course, and recover one that was interrupted.

    The lock is reentrant. A course that cannot be written to needs none.
    """
    if not os.access(course.root, os.W_OK):
        yield
        return
    with translate_os_errors():
        lock = FileLock(course.root / LOCK_FILENAME, is_singleton=True)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            logger.warning("Waiting for another autograder command in this course...")
            lock.acquire()
        try:
            if lock.lock_counter == 1:
                _recover_transactions(course)
            yield
        finally:
            lock.release()


_enclosing_store: ContextVar[Store | None] = ContextVar("enclosing_store", default=None)


@contextmanager
def open_transaction(course: Course) -> Iterator[FileTransaction]:
    """Commit the caller's file changes and the block's `write_store` calls as one transaction.

    The block must not call code that commits in steps, such as `grade_assignment`.
    """
    with write_store(course) as store, _enclosing_store.set(store):
        yield store.files


def _get_enclosing_store(course: Course) -> Store | None:
    store = _enclosing_store.get()
    return store if store and store.course.root == course.root else None


@contextmanager
def write_store(course: Course) -> Iterator[Store]:
    """Commit when the block ends, or change nothing if it raises or the process is killed."""
    if enclosing_store := _get_enclosing_store(course):
        yield enclosing_store
        return
    with _open_current_store(course) as store:
        yield store
        store.commit()


@contextmanager
def read_store(course: Course) -> Iterator[Store]:
    """Open the store for reading. SQLite rejects any write, except inside `open_transaction`."""
    if enclosing_store := _get_enclosing_store(course):
        yield enclosing_store
        return
    with _open_current_store(course) as store:
        store.execute_on_sqlite("PRAGMA query_only = ON")
        yield store


def get_database_path(course: Course) -> str | None:
    """Return the path of the gradebook, unless it is on a database server."""
    url = make_url(course.coursedir.db_url)
    is_file = url.get_backend_name() == "sqlite" and url.database
    return os.path.abspath(url.database or "") if is_file else None


@contextmanager
def _open_current_store(course: Course) -> Iterator[Store]:
    with lock_course(course), _connect(course) as store:
        try:
            if (version := store.read_schema_version()) != SCHEMA_VERSION:
                from autograder.storage.migrations import migrate_store

                migrate_store(store, version)
            yield store
        finally:
            store.roll_back()


@contextmanager
def _connect(course: Course) -> Iterator[Store]:
    course_id = course.coursedir.course_id or "default_course"
    try:
        with api.Gradebook(course.coursedir.db_url, course_id) as gradebook:
            yield Store(course, gradebook)
    except DBAPIError as error:
        message = str(error.orig).partition("\n")[0]
        advice = next(advice for part, advice in _ADVICE_BY_MESSAGE.items() if part in message)
        raise StorageError(f"The gradebook cannot be used ({message}). {advice}") from error


def _recover_transactions(course: Course) -> None:
    for transaction in FileTransaction.find_interrupted(course.root):
        logger.info("Recovering the interrupted transaction %s", transaction.id)
        with _connect(course) as store:
            store.resolve_transaction(transaction)
