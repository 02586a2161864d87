"""`python -m leafpost.web.openapi` prints the OpenAPI document, with no database or server."""

import dataclasses
import sys
from unittest.mock import Mock

import msgspec

from leafpost.features.catalogue import Features
from leafpost.web.api.dialect import Api
from leafpost.web.api.openapi import document_of
from leafpost.web.app import route_table

if __name__ == "__main__":
    never_called = Features(*(Mock() for _ in dataclasses.fields(Features)))
    sys.stdout.buffer.write(
        msgspec.json.format(document_of(route_table([Api(never_called)]), Api.public)) + b"\n"
    )
