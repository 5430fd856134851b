"""The SQLite store, with all SQL for core's tables. Hooks import `reader`, but nothing that writes."""
