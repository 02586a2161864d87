from sqlalchemy import Column, LargeBinary, Table

from leafpost.schema.columns import metadata, number, reference

# The file that an import is reading, so that any node can take the job up. It goes when the job ends.
import_chunks = Table(
    "import_chunks",
    metadata,
    reference("job_id", "jobs.id", "CASCADE", primary_key=True),
    number("position", primary_key=True),
    Column("data", LargeBinary, nullable=False),
)
