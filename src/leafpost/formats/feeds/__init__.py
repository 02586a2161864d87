"""RSS, Atom and JSON Feed. Nothing is imported here, so that `model` loads without the parsers."""
