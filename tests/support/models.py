"""An OpenAI-compatible endpoint on loopback. Its answers have the shapes of llama.cpp's."""

import json
import threading

from tests.support.site import Reply, Site

PATH = "/v1/chat/completions"


def completion(content, finish_reason="stop"):
    choice = {
        "index": 0,
        "finish_reason": finish_reason,
        "message": {"role": "assistant", "content": content},
    }
    return Reply(json.dumps({"object": "chat.completion", "choices": [choice]}))


def refusal(status, message):
    return Reply(json.dumps({"error": {"code": status, "message": message}}), status)


class ModelServer(Site):
    """`answer` is a Reply, or a function from the request's JSON to one. Clear `may_answer` to be slow."""

    def __init__(self):
        super().__init__()
        self.may_answer = threading.Event()
        self.settings = {"SUMMARY_URL": self.url("/v1"), "SUMMARY_MODEL": "tiny"}
        self[PATH] = self._reply
        self.reset()

    def reset(self):
        self.answer = completion("In short.")
        self.may_answer.set()
        self.seen.clear()

    @property
    def prompts(self):
        return [json.loads(seen.body)["messages"][0]["content"] for seen in self.seen]

    def _reply(self, seen):
        self.may_answer.wait(30)
        return self.answer(json.loads(seen.body)) if callable(self.answer) else self.answer
