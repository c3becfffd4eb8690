from alembic import context

from tickreel.room.host.schema import metadata

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=metadata,
    version_table="tickreel_version",
    transactional_ddl=True,
)
with context.begin_transaction():
    context.run_migrations()
