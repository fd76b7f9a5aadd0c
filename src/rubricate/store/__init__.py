"""The SQLite database.

`results`, `sessions` and `tallies` read it, and `writes` appends to it. It imports no feature:
each hands it a `DerivedTable`.

The `formatN.sql` files define the record. The derived tables hold the current state, and are
written in the same transaction as the rows that they come from. A change to many results lists them
in `stale` instead, and their derived rows then catch up.
"""
