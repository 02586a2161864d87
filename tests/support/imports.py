from tests.formats.exports import encoded
from tests.support.client import eventually


def upload(client, data):
    return client.post("/api/imports", files={"file": ("export", encoded(data))})


def ended(client, answer):
    """The job that this answer started, once it has ended, with its `report`."""
    assert answer.status_code == 202, answer.text
    path = answer.headers["Location"]
    job = eventually(lambda: (job := client.data(path))["status"] != "running" and job)
    return job | {"report": client.data(f"{path}/report")}


def imported(client, data):
    return ended(client, upload(client, data))


def result(**counts):
    return dict.fromkeys(("imported", "duplicates", "failed", "feeds", "highlights"), 0) | counts
