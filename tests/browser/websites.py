"""A server with website forms, the mail server behind it, and a site on another origin that uses them."""

import itertools

import httpx

from tests.support.client import eventually
from tests.support.forms import CONTACT, form, forms_config
from tests.support.servers import Process
from tests.support.site import Reply

_numbers = itertools.count(1)


class FormServer(Process):
    """Its administrator is `admin`, who also reads the contact form as a feed."""

    def __init__(self, folder, smtp, website):
        self.smtp, self.website = smtp, website
        ours = {"allowed_origins": [website.origin]}
        forms = [
            form("contact", owner="admin", **ours),
            form("feedback", redirect=website.url("/thanks"), **ours),
            form("newsletter", **ours),
            form("generic"),
        ]
        super().__init__(folder / "data", **forms_config(folder, smtp.port, *forms))
        self.add_user("admin", "--admin")

    def start(self):
        super().start()
        self.admin = self.sign_in("admin")
        return self

    def stop(self):
        self.admin.close()
        return super().stop()

    def submit(self, name="contact", fields=CONTACT):
        httpx.post(f"{self.origin}/forms/{name}", json=fields, trust_env=False).raise_for_status()

    def submissions(self):
        return self.admin.data("/api/admin/submissions")["submissions"]

    def wait_for_states(self, *states):
        """Newest first."""
        eventually(lambda: tuple(each["status"] for each in self.submissions()) == states)

    def empty(self):
        while left := self.submissions():
            for each in left:
                self.admin.delete(f"/api/admin/submissions/{each['id']}").raise_for_status()
        self.smtp.reply("RCPT")
        self.smtp.messages.clear()

    def page_with(self, html):
        """Publishes a page on the website, and returns its address."""
        path = f"/page{next(_numbers)}"
        self.website[path] = html_page(html)
        return self.website.url(path)


def html_page(body):
    head = '<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,"><title>A site</title>'
    return Reply(head + body, headers={"Content-Type": "text/html"})
