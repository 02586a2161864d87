"""Newsletter addresses, mailboxes and senders."""

from typing import Annotated

from litestar import delete, get, patch, post, put
from litestar.params import JSONBody
from msgspec import Meta, Struct

from leafpost.features.catalogue import Features
from leafpost.features.newsletters.addresses import NewsletterAddress
from leafpost.features.newsletters.mailboxes import Mailbox, MailboxSettings
from leafpost.features.newsletters.senders import NewsletterSender
from leafpost.infra.mail.imap import Security
from leafpost.web.api.envelopes import Data
from leafpost.web.dialect import Routes
from leafpost.web.request import Body, PathId, QueryId, Request


class Newsletters(Struct):
    domain: str | None
    """None if this server gives out no addresses."""
    addresses: list[NewsletterAddress]
    mailboxes: list[Mailbox]


class AddressName(Body):
    name: str


class MailboxRequest(Body):
    host: str
    username: str
    password: str = ""
    security: Security = "tls"
    port: Annotated[int, Meta(ge=1, le=65535)] | None = None
    folder: str = "INBOX"
    takes_lists_only: bool = False

    def settings(self) -> MailboxSettings:
        return MailboxSettings(
            self.host, self.port, self.security, self.username, self.folder, self.takes_lists_only
        )


def newsletter_routes(features: Features) -> Routes:
    addresses, mailboxes, senders = features.mail_addresses, features.mailboxes, features.mail_senders

    @get("/api/newsletters")
    async def get_newsletters(request: Request) -> Data[Newsletters]:
        user_id = request.user_id
        own = await addresses.of_user(user_id), await mailboxes.of_user(user_id)
        return Data(Newsletters(addresses.domain or None, *own))

    @post("/api/newsletters/addresses")
    async def create_address(request: Request, data: JSONBody[AddressName]) -> Data[NewsletterAddress]:
        return Data(await addresses.create(request.user_id, data.name))

    @patch("/api/newsletters/addresses/{address_id:int}")
    async def rename_address(
        request: Request, address_id: PathId, data: JSONBody[AddressName]
    ) -> Data[NewsletterAddress]:
        return Data(await addresses.rename(request.user_id, address_id, data.name))

    @delete("/api/newsletters/addresses/{address_id:int}")
    async def revoke_address(request: Request, address_id: PathId) -> None:
        """Mail to it is refused from now on. What it brought stays."""
        await addresses.revoke(request.user_id, address_id)

    @post("/api/newsletters/mailboxes")
    async def add_mailbox(request: Request, data: JSONBody[MailboxRequest]) -> Data[Mailbox]:
        """The password is sealed, and never shown again. The first poll follows within seconds."""
        return Data(await mailboxes.add(request.user_id, data.settings(), data.password))

    @put("/api/newsletters/mailboxes/{mailbox_id:int}")
    async def change_mailbox(
        request: Request, mailbox_id: PathId, data: JSONBody[MailboxRequest]
    ) -> Data[Mailbox]:
        """The password may be left out while the host and the port stay the same."""
        return Data(await mailboxes.change(request.user_id, mailbox_id, data.settings(), data.password))

    @delete("/api/newsletters/mailboxes/{mailbox_id:int}")
    async def remove_mailbox(request: Request, mailbox_id: PathId) -> None:
        await mailboxes.remove(request.user_id, mailbox_id)

    @post("/api/newsletters/mailboxes/{mailbox_id:int}/check", status_code=200)
    async def check_mailbox(request: Request, mailbox_id: PathId) -> Data[Mailbox]:
        """Polls it now. A failure is in its `error`."""
        return Data(await features.mailbox_polling.check(request.user_id, mailbox_id))

    @get("/api/newsletters/senders")
    async def list_senders(request: Request, feed_id: QueryId = None) -> Data[list[NewsletterSender]]:
        return Data(await senders.of_user(request.user_id, feed_id))

    @post("/api/newsletters/senders/{sender_id:int}/unsubscribe", status_code=200)
    async def unsubscribe_at_sender(request: Request, sender_id: PathId) -> Data[NewsletterSender]:
        """Asks a sender with `is_one_click` to stop. Its feed stays."""
        return Data(await senders.unsubscribe(request.user_id, sender_id))

    @post("/api/newsletters/senders/{sender_id:int}/follow", status_code=200)
    async def follow_sender(request: Request, sender_id: PathId) -> Data[NewsletterSender]:
        """Takes mail again from a sender whose feed was left."""
        return Data(await senders.follow(request.user_id, sender_id))

    return [
        *(get_newsletters, create_address, rename_address, revoke_address),
        *(add_mailbox, change_mailbox, remove_mailbox, check_mailbox),
        *(list_senders, unsubscribe_at_sender, follow_sender),
    ]
