"""SQLite: the schema, the writer and the queries."""
