"""The HTML to paste into a website. It needs no script."""

from html import escape

from leafpost.features.forms.settings import Form
from leafpost.formats.forms import FormType

_NAME = '<p><label>Name<br><input name="name" autocomplete="name" required></label></p>'
_EMAIL = '<p><label>E-mail<br><input name="email" type="email" autocomplete="email" required></label></p>'
_MESSAGE = '<p><label>Message<br><textarea name="message" rows="6" required></textarea></label></p>'
_FIELDS: dict[FormType, list[str]] = {
    "contact": [_NAME, _EMAIL, _MESSAGE],
    "feedback": [_MESSAGE],
    "newsletter": [_EMAIL],
    "generic": [_EMAIL, _MESSAGE],
}


def snippet_of(form: Form, origin: str) -> str:
    honeypot = (
        f'<input name="{escape(form.honeypot_field)}" tabindex="-1" autocomplete="off" style="display:none">'
    )
    button = f"<button>{'Subscribe' if form.type == 'newsletter' else 'Send'}</button>"
    lines = [*_FIELDS[form.type], *([honeypot] if form.honeypot_field else []), button]
    opening = f'<form action="{escape(origin + form.path)}" method="post" accept-charset="UTF-8">'
    return "\n  ".join([opening, *lines]) + "\n</form>"
