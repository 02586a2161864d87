"""Several entries for one page, as one."""

from msgspec.structs import astuple

from leafpost.formats.exports import values
from leafpost.formats.exports.model import ImportedItem


def merged(*items: ImportedItem) -> ImportedItem:
    """Labels, highlights and notes are united. Otherwise a later one only fills what the earlier lack."""
    columns = zip(*map(astuple, items), strict=True)
    whole = ImportedItem(*(next(filter(None, column), column[0]) for column in columns))
    whole.labels = values.labels(label for item in items for label in item.labels)
    whole.highlights = list({astuple(each): each for item in items for each in item.highlights}.values())
    whole.note = values.paragraphs(*dict.fromkeys(item.note for item in items))
    return whole
