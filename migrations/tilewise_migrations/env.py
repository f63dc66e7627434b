"""Alembic runs this with the connection that `tilewise.schema` gives it."""

from alembic import context

from tilewise.schema import all_tables

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=all_tables(),
    render_as_batch=True,  # SQLite alters a table by copying it
)
with context.begin_transaction():
    context.run_migrations()
