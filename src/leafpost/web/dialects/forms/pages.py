"""The few pages that a visitor can see."""

from collections.abc import Iterable
from html import escape

from litestar import Response

_PAGE = """<!doctype html>
<html lang="{language}"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="robots" content="noindex"><link rel="icon" href="data:,"><title>{title}</title>
<style>:root{{color-scheme:light dark;font:17px/1.55 system-ui,sans-serif}}
main{{max-width:30rem;margin:18vh auto;padding:0 1.5rem}}h1{{font:600 1.8rem Georgia,serif}}
button{{padding:.7rem 1.3rem;border:0;border-radius:8px;background:#3a6547;color:#fff;font:inherit}}</style>
</head><body><main><h1>{title}</h1>{body}</main></body></html>
"""


def page(
    title: str,
    lines: Iterable[str],
    *,
    button: str = "",
    back_to: str = "",
    status: int = 200,
    language: str = "en",
) -> Response[str]:
    body = "".join(f"<p>{escape(line)}</p>" for line in lines)
    if button:
        body += f'<form method="post"><button>{escape(button)}</button></form>'
    if back_to.startswith(("http://", "https://")):
        body += f'<p><a href="{escape(back_to)}">Back to the site</a></p>'
    html = _PAGE.format(title=escape(title), body=body, language=language)
    return Response(html, status_code=status, media_type="text/html")
