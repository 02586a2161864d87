"""The part of a job's input that is sealed. It goes with the rest, when the job ends."""

from typing import Any, TypeVar

import msgspec
from sqlalchemy import bindparam, select, update

from leafpost.domain.protocols import Packer
from leafpost.infra.db import Connection, Database, bound
from leafpost.schema.infra import job_inputs

T = TypeVar("T")

_THIS = job_inputs.c.job_id == bindparam("of_job")
_KEEP = update(job_inputs).where(_THIS).values(bound("secret"))
_SECRET = select(job_inputs.c.secret).where(_THIS)


def keep_secret(connection: Connection, packer: Packer, job_id: int, secret: Any) -> None:
    sealed = packer.pack(connection, job_inputs.c.secret, job_id, msgspec.json.encode(secret))
    connection.run(_KEEP, of_job=job_id, secret=sealed)


async def secret_of(db: Database, packer: Packer, job_id: int, of: type[T]) -> T | None:
    sealed = await db.read(lambda connection: connection.scalar(_SECRET, of_job=job_id))
    return (
        msgspec.json.decode(packer.unpack(job_inputs.c.secret, job_id, sealed), type=of) if sealed else None
    )
