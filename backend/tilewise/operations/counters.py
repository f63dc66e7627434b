"""The last id that a table gave out. Its row may be gone while the audit log or a browser still names it."""

from sqlalchemy import Connection, Table, func, select, text

_READ = {
    "sqlite": text("SELECT seq FROM sqlite_sequence WHERE name = :name"),
    "postgresql": text(
        "SELECT last_value FROM pg_sequences "
        "WHERE format('%I.%I', schemaname, sequencename) = pg_get_serial_sequence(:name, 'id')"
    ),
}
_WRITE = {
    "sqlite": [
        text("DELETE FROM sqlite_sequence WHERE name = :name"),
        text("INSERT INTO sqlite_sequence (name, seq) VALUES (:name, :last)"),
    ],
    "postgresql": [text("SELECT setval(pg_get_serial_sequence(:name, 'id'), :last)")],
}


def carry_over(source: Connection, target: Connection, table: Table) -> None:
    """After its rows have been copied."""
    given = source.scalar(_READ[source.dialect.name], {"name": table.name})
    if last := max(given or 0, target.scalar(select(func.max(table.c.id))) or 0):
        for statement in _WRITE[target.dialect.name]:
            target.execute(statement, {"name": table.name, "last": last})
