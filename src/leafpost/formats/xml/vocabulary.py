"""What reading and repairing need to know about one kind of XML document."""

from dataclasses import dataclass

from leafpost.domain.errors import InvalidError


@dataclass(frozen=True)
class Vocabulary:
    """Element and attribute names are in lower case."""

    noun: str
    """For messages: "The {noun} is empty"."""
    a_noun: str
    error: type[InvalidError]
    roots: frozenset[str]
    """Without a prefix."""
    records: frozenset[str]
    """The elements that the document lists. A fault in one must not spill into the next."""
    texts: frozenset[str] = frozenset()
    """Elements that hold only text, so that tags in them were left unescaped."""
    leaf_attribute: str | None = None
    """Marks a record that has no children, where records can nest."""
    allows_entities: bool = False
