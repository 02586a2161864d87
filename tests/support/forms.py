"""Settings files with website forms, for `Server` and `Process`."""

import json

ORIGIN = "https://example.org"
OWNER = "owner@example.org"
CONTACT = {"name": "Ann", "email": "ann@example.net", "message": "Hello"}
# For servers that run no worker, and so never dial it.
NO_MAIL = 1


def account(port, **changes):
    """An SMTP account on loopback. `from` can be given as `sender`."""
    sender = changes.pop("sender", "site@example.org")
    return {"host": "127.0.0.1", "port": port, "security": "none", "from": sender} | changes


def form(name="contact", **changes):
    """At /forms/NAME. Its type is its name, unless one is given. A key set to None is left out."""
    return {
        "name": name,
        "type": name,
        "path": f"/forms/{name}",
        "to": OWNER,
        "allowed_origins": [ORIGIN],
        "rate_limit_per_hour": 1_000_000,
    } | changes


def forms_config(folder, smtp, *forms):
    """Write forms.toml, and return the setting that names it: `Server(data, **forms_config(...))`.

    `smtp` is a port, an `account`, or None. With no forms given there is one of each type.
    """
    forms = forms or map(form, ("contact", "feedback", "newsletter", "generic"))
    default = {"smtp": account(smtp) if isinstance(smtp, int) else smtp}
    path = folder / "forms.toml"
    path.write_text("\n[[forms]]\n".join(map(_lines, [default, *forms])), "utf-8")
    return {"LEAFPOST_CONFIG": str(path)}


def _lines(table):
    return "\n".join(_pairs(table)) + "\n"


def _pairs(table):
    return [f"{key} = {_value(value)}" for key, value in table.items() if value is not None]


def _value(value):
    if isinstance(value, dict):
        return "{" + ", ".join(_pairs(value)) + "}"
    return json.dumps(value, ensure_ascii=False)
