from leafpost.domain.errors import ConflictError, RemoteError


class CategoryExistsError(ConflictError):
    code = "CATEGORY_ALREADY_EXISTS"
    message = "You already have a category with this name."


class FeedExistsError(ConflictError):
    code = "FEED_ALREADY_EXISTS"
    message = "You already follow this feed."

    def __init__(self, subscription_id: int) -> None:
        super().__init__()
        self.subscription_id = subscription_id


class FeedDisabledError(ConflictError):
    code = "FEED_DISABLED"
    message = "This feed is paused. Resume it first."


class FeedBusyError(ConflictError):
    code = "FEED_BUSY"
    message = "This feed is being refreshed right now."


class FeedFetchError(RemoteError):
    code = "FEED_FETCH_FAILED"

    def __init__(self, message: str, *, is_permanent: bool = False) -> None:
        super().__init__(message)
        self.is_permanent = is_permanent
