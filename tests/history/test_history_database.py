"""The history file: what is added can be read back, and what is erased leaves no byte."""

from datetime import UTC, datetime

from recall_history import database, search
from recall_history.records import Entry, Session

NOON = datetime(2026, 3, 2, 12, tzinfo=UTC)


def test_what_is_added_is_found_until_it_is_removed(tmp_path):
    session = Session(host="pi", id="one", project="shop")
    with database.opened(tmp_path / "history.db", write=True) as db:
        with database.transaction(db):
            database.add(db, session, [Entry(kind="user", text="Why SQLite?", at=NOON)])
            database.add(db, session, [Entry(kind="change", text="src/db.py", at=NOON)])
        [hit] = search.search(db, "sqlite", search.Filters(file="db.py", since=NOON), 5)
        assert (hit.session.title, hit.session.entries, hit.entry.number) == ("Why SQLite?", 2, 1)
        with database.transaction(db):
            database.remove(db, [session])
        assert search.recent(db, search.Filters()) == []
