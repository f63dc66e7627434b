"""What is generated from the code, or must agree with it, does."""

import json
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

from tilewise import schema
from tilewise.api.app import bare_app
from tilewise.database import Database
from tilewise.errors import ConflictError

FRONTEND = Path(__file__).parents[2] / "frontend"


@pytest.fixture
def database(database_url, tmp_path):
    database = Database(database_url or tmp_path / "tilewise.db")
    yield database
    database.close()


def test_the_migrations_make_the_tables_of_the_models(database):
    schema.migrate(database)
    with database.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), schema.all_tables()) == []


def test_racing_migrations_leave_one_current_database(database):
    with pytest.raises(ConflictError, match="tilewise migrate"):
        schema.require_current(database)
    with ThreadPoolExecutor(3) as starters:
        list(starters.map(schema.migrate, [database] * 3))

    schema.require_current(database)


def test_a_database_of_a_later_release_is_left_alone(database):
    schema.migrate(database)
    with database.writing() as db:
        db.execute(text("UPDATE alembic_version SET version_num = '9999'"))

    with pytest.raises(ConflictError, match="later release"):
        schema.migrate(database)


def test_the_frontends_types_are_those_of_the_api():
    generator = [FRONTEND / "node_modules/.bin/openapi-typescript"]
    made = subprocess.run(generator, input=json.dumps(bare_app().openapi()), capture_output=True, text=True)

    remedy = "Run: tilewise openapi | npm --prefix frontend run types"
    assert made.stdout == (FRONTEND / "src/api/schema.d.ts").read_text(), remedy
