"""The operator's OpenAI-compatible endpoint."""

import re
from typing import Any
from urllib.parse import urlsplit

import msgspec
from msgspec import Struct

from leafpost.domain.errors import RemoteError, SetupError
from leafpost.domain.limits import MIB
from leafpost.formats.summaries import prompt_for, summary_in
from leafpost.formats.text import one_line, without_controls
from leafpost.formats.urls import origin_of
from leafpost.infra.fetch import Fetcher, FetchError, FetchSettings, Receipt

_PATH = "/chat/completions"
_BYTES_A_TOKEN = 3
_TOKENS_AROUND_THE_TEXT = 250
_TRIES = 5
_TOO_LONG = re.compile(r"context[ _](?:size|length|window)|too (?:long|many tokens)", re.IGNORECASE)
_NO_ACCESS = "MODEL_KEY_REFUSED", "The model’s server refused the key. The operator can check SUMMARY_API_KEY"
_OTHER_REFUSAL = "MODEL_REFUSED", "The model’s server refused the request"
_REFUSALS = {
    401: _NO_ACCESS,
    403: _NO_ACCESS,
    404: (
        "MODEL_NOT_FOUND",
        "The model’s server does not know this address or model. "
        "The operator can check SUMMARY_URL and SUMMARY_MODEL",
    ),
    429: ("MODEL_OVER_QUOTA", "The model’s server is getting too many requests, or its quota is used up"),
    503: ("MODEL_BUSY", "The model’s server is busy or still loading"),
}


class ModelSettings(Struct, frozen=True):
    url: str
    name: str
    api_key: str
    context_tokens: int
    timeout: int
    proxy: str


class Written(Struct):
    text: str
    is_partial: bool
    is_cut_off: bool


class ModelError(RemoteError):
    def __init__(self, code: str, message: str, quoted: str = "") -> None:
        super().__init__(message)
        self.code = code
        self.in_full = f"{message} It said: {quoted}" if quoted else message
        """With the server's own words. They may repeat the article, so they are for its reader alone."""


class _Message(Struct):
    content: str | None = None


class _Choice(Struct):
    message: _Message
    finish_reason: str | None = None


class _Completion(Struct):
    choices: list[_Choice]


class Model:
    def __init__(self, settings: ModelSettings) -> None:
        if not settings.name:
            raise SetupError("SUMMARY_URL is set, so SUMMARY_MODEL must name a model, such as llama3.2.")
        if not origin_of(settings.url):
            raise SetupError("SUMMARY_URL must be like http://127.0.0.1:11434/v1.")
        parts = urlsplit(settings.url)
        base = parts.path.rstrip("/").removesuffix(_PATH) if parts.path.strip("/") else "/v1"
        self._url = parts._replace(path=base + _PATH).geturl()
        self._settings = settings
        self.name = settings.name
        self.host = parts.hostname or ""
        # A client of its own: the operator's address may be private, and no user's address gets here.
        # Plain HTTP means a server nearby, which an outbound proxy would not find.
        proxy = settings.proxy if parts.scheme == "https" else ""
        self._fetcher = Fetcher(FetchSettings(allow_private_networks=True, proxy=proxy or None))

    async def summarise(self, title: str, text: str) -> Written:
        answer_tokens = self._settings.context_tokens // 4
        room = (self._settings.context_tokens - answer_tokens - _TOKENS_AROUND_THE_TEXT) * _BYTES_A_TOKEN
        limit_name = "max_tokens"
        for _ in range(_TRIES):
            prompt = prompt_for(title, text, room)
            receipt = await self._post(prompt.text, {limit_name: answer_tokens})
            if receipt.status == 200:
                return _written(receipt.body, prompt.is_partial)
            complaint = _complaint(receipt.body)
            if receipt.status == 400 and limit_name == "max_tokens" and "max_completion_tokens" in complaint:
                limit_name = "max_completion_tokens"  # OpenAI's reasoning models know only this name.
            elif _TOO_LONG.search(complaint):
                room = min(room, len(text.encode())) // 2
            else:
                break
        raise self._refusal(receipt.status, complaint)

    async def close(self) -> None:
        await self._fetcher.close()

    async def _post(self, prompt: str, limit: dict[str, int]) -> Receipt:
        # One message: some models' templates have no place for a system prompt.
        body = {
            "model": self.name,
            "messages": [{"role": "user", "content": prompt}],
            "stream": False,
            **limit,
        }
        key, seconds = self._settings.api_key, self._settings.timeout
        headers = {"Content-Type": "application/json"} | ({"Authorization": f"Bearer {key}"} if key else {})
        try:
            return await self._fetcher.post(
                self._url, msgspec.json.encode(body), headers, limit=4 * MIB, seconds=seconds
            )
        except FetchError as error:
            message = f"The model’s server did not answer. {error.message.replace('The site', 'It')}"
            if error.reason == "timeout":
                advice = "The operator can allow more with SUMMARY_TIMEOUT."
                raise ModelError("MODEL_TOO_SLOW", f"{message} {advice}") from None
            raise ModelError("MODEL_UNREACHABLE", message) from None

    def _refusal(self, status: int, complaint: str) -> ModelError:
        code, meaning = refusal = _REFUSALS.get(status, _OTHER_REFUSAL)
        key = self._settings.api_key
        # A complaint about the key may quote a part of it.
        quoted = "" if refusal == _NO_ACCESS else complaint.replace(key, "…") if key else complaint
        return ModelError(code, f"{meaning} (HTTP {status}).", one_line(without_controls(quoted), 300))


def _written(body: bytes, is_partial: bool) -> Written:
    try:
        choice = msgspec.json.decode(body, type=_Completion).choices[0]
    except (msgspec.DecodeError, UnicodeDecodeError, IndexError):
        raise ModelError(
            "MODEL_INCOMPATIBLE",
            "The answer is not that of an OpenAI-compatible server. The operator can check SUMMARY_URL.",
        ) from None
    text, is_cut_off = summary_in(choice.message.content or "", is_cut_off=choice.finish_reason == "length")
    if text:
        return Written(text, is_partial, is_cut_off)
    if is_cut_off:
        raise ModelError(
            "MODEL_OUT_OF_ROOM",
            "The model used up its room on thinking, and wrote no summary. "
            "The operator can raise SUMMARY_CONTEXT_TOKENS, or choose a model that does not reason.",
        )
    raise ModelError("MODEL_SILENT", "The model gave an empty answer.")


def _complaint(body: bytes) -> str:
    try:
        said: Any = msgspec.json.decode(body)
    except (msgspec.DecodeError, UnicodeDecodeError):
        return ""
    match said:
        case {"error": {"message": str(text)}} | {"error": str(text)} | {"message": str(text)}:
            return text
    return ""
