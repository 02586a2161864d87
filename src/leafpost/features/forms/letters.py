"""The mail that forms send: one pair of templates for each type."""

from leafpost.features.forms.settings import Form
from leafpost.formats.addresses import email_address
from leafpost.formats.forms import FormType
from leafpost.infra.mail.letter import Letter
from leafpost.infra.mail.templates import Templates

_SUBJECTS: dict[FormType, str] = {
    "contact": "New message",
    "feedback": "New feedback",
    "newsletter": "New subscriber",
    "generic": "New submission",
}


def subject_of(form_name: str, form_type: FormType, fields: dict[str, str]) -> str:
    tag = f"[{fields['service']}] " if form_type == "contact" and "service" in fields else ""
    who = fields.get("email" if form_type == "newsletter" else "name") or fields.get("email")
    return f"{tag}{_SUBJECTS[form_type]}{f' from {who}' if who else ''} ({form_name})"


class Letters:
    def __init__(self) -> None:
        self._templates = Templates("leafpost.features.forms")

    def submission(
        self, form: Form, form_type: FormType, fields: dict[str, str], key: str, at: int
    ) -> Letter:
        address = email_address(fields.get("email", ""))
        subject = subject_of(form.name, form_type, fields)
        text, html = self._templates.render(form_type, form=form.name, fields=fields)
        reply_to = (fields.get("name", ""), address) if address else None
        return Letter(form.recipients, subject, text, html, key, at, reply_to)

    def confirmation(self, form: Form, address: str, url: str, key: str, at: int) -> Letter:
        """Anyone can have it sent to anyone, so it holds nothing that a visitor typed."""
        sites = [origin.partition("://")[2] for origin in form.allowed_origins if origin != "*"]
        text, html = self._templates.render(
            "confirmation", form=form.name, site=sites[0] if sites else "", url=url
        )
        return Letter([address], f"Confirm your subscription ({form.name})", text, html, key, at)
