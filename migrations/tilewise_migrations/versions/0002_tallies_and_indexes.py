"""Tallies of labels, indexes for large projects, and scans that no row names."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("projects", sa.Column("tally", sa.JSON(), server_default="{}", nullable=False))
    op.drop_column("projects", "scan_key")
    op.drop_column("scenes", "outside_hash")
    op.drop_index("ix_tiles_project_id_role_state", "tiles")
    with op.batch_alter_table("tiles", table_kwargs={"sqlite_autoincrement": True}) as tiles:
        tiles.drop_constraint("fk_tiles_project_id", type_="foreignkey")
    op.create_index("ix_tiles_project_id_role_state_id", "tiles", ["project_id", "role", "state", "id"])
    op.create_index("ix_objects_scene_id_class_name_top", "objects", ["scene_id", "class_name", "top"])
    op.drop_index("ix_tiles_project_id_sample_position", "tiles")
    op.create_index(
        "ix_tiles_project_id_role_state_sample_position",
        "tiles",
        ["project_id", "role", "state", "sample_position"],
        sqlite_where=sa.text("sample_position IS NOT NULL"),
        postgresql_where=sa.text("sample_position IS NOT NULL"),
    )
