"""Exports made for tests, and reading them."""

import io
import json
import tempfile
import zipfile
from pathlib import Path

from leafpost.formats.exports.reading import open_export

A, B, C = "https://a.example/1", "https://b.example/2", "https://c.example/3"
ISO, WHEN = "2024-03-14T10:00:00Z", 1_710_410_400


def encoded(data):
    if isinstance(data, bytes):
        return data
    return (data if isinstance(data, str) else json.dumps(data)).encode()


def zipped(members, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, data in members.items():
            archive.writestr(name, encoded(data))
    return buffer.getvalue()


def read(data):
    """The format and the entries."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "export")
        path.write_bytes(encoded(data))
        with open_export(path) as export:
            return export.format, list(export)


def entries(data):
    return read(data)[1]
