from leafpost.formats.images import image_type
from tests.formats.tables import cases


@cases(
    ("data", "media_type"),
    {
        "png": (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "image/png"),
        "jpeg": (b"\xff\xd8\xff\xe0\0\x10JFIF", "image/jpeg"),
        "gif": (b"GIF89a\x01\0", "image/gif"),
        "webp": (b"RIFF\n\0\0\0WEBPVP8 ", "image/webp"),
        "avif": (b"\0\0\0\x1cftypmif1\0\0\0\0mif1avif", "image/avif"),
        "ico": (b"\0\0\x01\0\x02\0\x10\x10", "image/x-icon"),
        "bmp": (b"BM" + bytes(12) + b"\x28\0\0\0", "image/bmp"),
        "svg": (
            b'\xef\xbb\xbf<?xml version="1.0"?>\n<!-- a --><!DOCTYPE svg PUBLIC "b"><svg>',
            "image/svg+xml",
        ),
        "page-with-svg": (b"<!DOCTYPE html><svg>", None),
        "sound": (b"RIFF\0\0\0\0WAVE", None),
        "video": (b"\0\0\0\x18ftypmp42\0\0\0\0mp42isom", None),
        "sentence": (b"BMW makes cars and motorcycles.", None),
        "empty": (b"", None),
    },
)
def test_image_type(data, media_type):
    assert image_type(data) == media_type
