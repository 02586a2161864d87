"""The [smtp] and [[forms]] tables. Every complaint names its key."""

import re
import unicodedata
from collections.abc import Mapping
from email.utils import getaddresses
from typing import Any, Literal, TypeVar, get_args, get_origin
from urllib.parse import quote

import msgspec
from msgspec import Struct, structs

from leafpost.config.settings import Settings
from leafpost.config.spelling import unknown_key
from leafpost.config.variables import VARIABLE, expanded
from leafpost.domain.errors import SetupError
from leafpost.features.forms.settings import Form
from leafpost.formats.forms import USUAL_NAMES
from leafpost.infra.mail.account import SmtpAccount
from leafpost.infra.mail.letter import ascii_domain

S = TypeVar("S", bound=Struct)

_IN_WORDS: dict[object, str] = {str: "text in quotes", bool: "true or false"}
_DEFAULT_PORT = re.compile(r"^(http://.*):80$|^(https://.*):443$")


class Tables:
    def __init__(self, file: str, environment: Mapping[str, str]) -> None:
        self._file = file
        self._environment = environment

    def account(self, table: Any, key: str) -> SmtpAccount:
        account = self._read(table, SmtpAccount, key)
        if not _is_one_address(account.from_header):
            raise self._wrong(
                f"{key}.from", "must be one e-mail address. It may be left out only if user is one"
            )
        if bool(account.user) != bool(account.password):
            missing, given = ("password", "user") if account.user else ("user", "password")
            raise self._wrong(f"{key}.{missing}", f"is needed, since {given} is set")
        return account

    def forms(self, tables: Any, default: SmtpAccount | None, has_base_url: bool) -> tuple[Form, ...]:
        if not isinstance(tables, list):
            raise self._wrong("forms", "must be written [[forms]], with two pairs of brackets")
        forms: list[Form] = []
        for number, table in enumerate(tables):
            key = f"forms[{number}]"
            form = self._form(table, key, default)
            for name in ("name", "path"):
                if getattr(form, name).lower() in (getattr(other, name).lower() for other in forms):
                    raise self._wrong(
                        f"{key}.{name}", f"repeats {getattr(form, name)}, which another form has"
                    )
            if form.confirm and form.type != "newsletter":
                raise self._wrong(f"{key}.confirm", "is only for the type newsletter")
            if form.confirm and not has_base_url:
                # The request's Host header is no substitute: whoever signs up could choose it.
                raise self._wrong(
                    f"{key}.confirm", "needs BASE_URL, this server's address, for the link in the mail"
                )
            forms.append(form)
        return tuple(forms)

    def _form(self, table: Any, key: str, default: SmtpAccount | None) -> Form:
        form = self._read(table, Form, key)
        if not form.recipients or not all(map(_is_one_address, form.recipients)):
            raise self._wrong(f"{key}.to", "must be an e-mail address, or a list of them")
        if form.honeypot_field.lower() in USUAL_NAMES:
            raise self._wrong(
                f"{key}.honeypot_field",
                "names a field that people fill in, so their messages would be dropped",
            )
        if not form.smtp and not default:
            raise self._wrong(f"{key}.smtp", "is missing, and there is no [smtp] table either")
        try:
            origins = tuple(map(_as_browsers_send, form.allowed_origins))
        except UnicodeError:
            raise self._wrong(f"{key}.allowed_origins", "holds a host name that is not valid") from None
        return structs.replace(
            form,
            name=unicodedata.normalize("NFC", form.name),
            path=form.path.rstrip("/"),
            allowed_origins=origins,
            redirect=quote(form.redirect, safe=":/?#[]@!$&'()*+,;=%"),
            smtp=form.smtp or default,
        )

    def _read(self, table: Any, of: type[S], key: str) -> S:
        if not isinstance(table, dict):
            raise self._wrong(key, "must be a table")
        fields = {field.encode_name: field for field in structs.fields(of)}
        values = {}
        for name, value in table.items():
            place = f"{key}.{name}"
            if name.lower() not in fields:
                if name.lower() in Settings.__struct_fields__:
                    raise self._wrong(place, "belongs at the top of the file, above the first [table]")
                raise unknown_key(f"{place} in {self._file}", name.lower(), fields)
            field = fields[name.lower()]
            if field.name in values:
                raise self._wrong(place, "is set twice")
            values[field.name] = (
                self.account(value, place) if field.name == "smtp" else self._value(value, field.type, place)
            )
        for name, field in fields.items():
            if field.required and field.name not in values:
                raise self._wrong(f"{key}.{name}", "is missing")
        return of(**values)

    def _value(self, value: Any, kind: Any, place: str) -> Any:
        # A variable is always text, even where a number is wanted.
        is_variable = isinstance(value, str) and VARIABLE.fullmatch(value) is not None
        value = expanded(value, f"{place} in {self._file}", self._environment)
        is_password = place.lower().endswith(".password")
        try:
            return msgspec.convert(value if is_password else _trimmed(value), kind, strict=not is_variable)
        except msgspec.ValidationError:
            if get_origin(kind) is Literal:
                raise self._wrong(place, f"must be one of {', '.join(get_args(kind))}") from None
            raise self._wrong(
                place, f"must be {_IN_WORDS.get(kind) or kind.__metadata__[0].description}"
            ) from None

    def _wrong(self, key: str, problem: str) -> SetupError:
        return SetupError(f"{key} in {self._file} {problem}.")


def _trimmed(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_trimmed, value))
    return value.strip() if isinstance(value, str) else value


def _is_one_address(mailbox: str) -> bool:
    """Lenient, since an operator may well write root@localhost or "Site <site@example.org>"."""
    found = getaddresses([mailbox])
    try:
        return (
            len(found) == 1
            and mailbox.isprintable()
            and bool(re.fullmatch(r"[^\s@]+@[^\s@]+", ascii_domain(found[0][1])))
        )
    except UnicodeError:
        return False


def _as_browsers_send(origin: str) -> str:
    scheme, separator, host = _DEFAULT_PORT.sub(r"\1\2", origin.lower().rstrip("/")).partition("://")
    name, colon, port = host.partition(":") if not host.isascii() else (host, "", "")
    return scheme + separator + ascii_domain(f"@{name}")[1:] + colon + port
