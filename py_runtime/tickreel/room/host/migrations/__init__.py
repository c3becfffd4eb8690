"""The Alembic migrations of the host's database. One that is released is never changed."""
