"""The SQLite store, with all SQL for core's tables. Hooks import `reader`, but nothing that writes.

Start with `schema` for the tables, `reader.Store` for reading, and `database` and `writer.Transaction` for
writing. Most other modules hold the queries on one table or subject, and take a store or a transaction.
"""
