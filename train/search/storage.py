"""Where a study is kept: a journal file for one machine's workers, or PostgreSQL for many machines'."""

import warnings
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

import optuna
import sqlalchemy
from filelock import FileLock
from optuna.exceptions import ExperimentalWarning, StorageInternalError
from optuna.storages import BaseStorage, JournalStorage, RDBStorage
from optuna.storages.journal import JournalFileBackend
from sqlalchemy.exc import ArgumentError, DBAPIError, SQLAlchemyError

from report.runs.errors import ReadoutError

STUDY_FOLDER, JOURNAL = "study", "journal.log"  # not hashed, since a dashboard may write notes into the journal
MISSED_BEATS = 4
TURN_LOCK = 0x6C6F6F70  # any number that no other user of the database locks
FORM = "postgresql://USER:PASSWORD@HOST/DATABASE"


@dataclass(frozen=True)
class Journal:
    folder: Path

    def exists(self) -> bool:
        return (self.folder / JOURNAL).is_file()

    def open(self) -> BaseStorage:
        _hush()
        return JournalStorage(JournalFileBackend(str(self.folder / JOURNAL)))

    def turn(self) -> AbstractContextManager[object]:
        """One process at a time counts the trials and takes the next. The lock ends with its process."""
        return FileLock(self.folder / ".turn")

    def reachable(self) -> AbstractContextManager[object]:
        return nullcontext()


@dataclass(frozen=True)
class Database:
    url: sqlalchemy.URL = field(repr=False)
    heartbeat: int  # seconds

    @classmethod
    def at(cls, address: str, heartbeat: int) -> "Database":
        """No message here repeats the address, which may hold a password."""
        try:
            url = sqlalchemy.make_url(address)
        except (ArgumentError, ValueError):
            raise ReadoutError(f"--storage: expected {FORM}") from None
        if url.get_backend_name() not in ("postgres", "postgresql"):
            raise ReadoutError(f"--storage: expected {FORM}. On one machine leave it out: --jobs shares a journal file")
        if address.count("@") > 1:  # the rest of the password would be taken for the host, and shown in errors
            raise ReadoutError("--storage: write an @ in the user's name or the password as %40")
        query = {"connect_timeout": "10", **url.query}
        return cls(url.set(drivername="postgresql+psycopg", query=query), heartbeat)

    def exists(self) -> bool:
        """Raises with the driver's own words, where the database cannot be used."""
        try:
            with self._connection():
                return True
        except SQLAlchemyError as error:
            cause = str(error.orig if isinstance(error, DBAPIError) else error).strip().splitlines()[0]
            for secret in filter(None, (self.url.password, *self.url.normalized_query.get("password", ()))):
                cause = cause.replace(secret, "***").replace(unquote(secret), "***")
            raise ReadoutError(f"--storage: {cause}") from None

    def open(self) -> BaseStorage:
        _hush()
        with self.turn():  # two machines that create Optuna's tables at once collide
            return RDBStorage(
                self.url.render_as_string(hide_password=False),
                {"pool_pre_ping": True},
                heartbeat_interval=self.heartbeat,
                grace_period=MISSED_BEATS * self.heartbeat,
            )

    @contextmanager
    def turn(self) -> Iterator[None]:
        """As for a journal. The lock ends with its transaction."""
        with self._connection() as connection:
            connection.execute(sqlalchemy.select(sqlalchemy.func.pg_advisory_xact_lock(TURN_LOCK)))
            yield

    @contextmanager
    def reachable(self) -> Iterator[None]:
        """This message goes into run.json, so it names neither host nor user."""
        try:
            yield
        except (SQLAlchemyError, StorageInternalError) as error:
            cause = type(getattr(error, "orig", error)).__name__
            raise ReadoutError(f"--storage: the database failed ({cause}); to go on, run the same command") from None

    def _connection(self) -> AbstractContextManager[sqlalchemy.Connection]:
        return sqlalchemy.create_engine(self.url, poolclass=sqlalchemy.NullPool).begin()


Storage = Journal | Database


def _hush() -> None:
    """The search reports its trials itself."""
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    warnings.filterwarnings("ignore", category=ExperimentalWarning)
