"""The room, its journal and its takes."""

import sqlalchemy as sql
from alembic import op

revision = "1"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "tickreel_room",
        sql.Column("id", sql.Integer, primary_key=True, autoincrement=False),
        sql.Column("fence", sql.BigInteger, nullable=False),
        sql.Column("commits", sql.BigInteger, nullable=False),
        sql.Column("position", sql.BigInteger, nullable=False),
        sql.Column("seed", sql.BigInteger, nullable=False),
        sql.Column("secret", sql.LargeBinary, nullable=False),
        sql.Column("applied_over", sql.Text),
    )
    op.create_table(
        "tickreel_journal",
        sql.Column("position", sql.BigInteger, primary_key=True, autoincrement=False),
        sql.Column("kind", sql.Text, nullable=False),
        sql.Column("data", sql.LargeBinary, nullable=False),
    )
    op.create_table(
        "tickreel_takes",
        sql.Column("id", sql.Text, primary_key=True),
        sql.Column("series", sql.Text, nullable=False),
        sql.Column("name", sql.Text, nullable=False),
        sql.Column("status", sql.Text, nullable=False),
        sql.Column("started", sql.Double, nullable=False),
        sql.Column("header", sql.BigInteger, nullable=False),
        sql.Column("first", sql.BigInteger, nullable=False),
        sql.Column("last", sql.BigInteger),
        sql.Column("first_tick", sql.BigInteger, nullable=False),
        sql.Column("last_tick", sql.BigInteger, nullable=False),
        sql.Column("size", sql.BigInteger, nullable=False),
        sql.Column("chat", sql.Boolean, nullable=False),
        sql.Column("chat_lines", sql.Integer, nullable=False),
        sql.Column("continues", sql.Boolean, nullable=False),
        sql.Column("recovered", sql.Boolean, nullable=False),
        sql.Column("ending", sql.Text),
        sql.Column("remark", sql.Text),
        sql.Column("verdict", sql.Text),
        sql.Column("message", sql.Text),
        sql.Column("file", sql.Text),
    )
    op.create_index("tickreel_journal_kinds", "tickreel_journal", ["kind", "position"])
