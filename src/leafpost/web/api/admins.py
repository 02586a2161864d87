"""What every route under /api/admin is given."""

from typing import Any

from leafpost.domain.errors import ForbiddenError


async def _admins_only(request: Any, _: Any) -> None:
    if not request.visit.signed_in().user.is_admin:
        raise ForbiddenError("Only an administrator may do this.")


FOR_ADMINS: dict[str, Any] = {"guards": [_admins_only]}
