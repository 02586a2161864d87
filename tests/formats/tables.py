import pytest


def cases(names, table):
    """Parametrize from a table whose keys name the cases."""
    return pytest.mark.parametrize(names, list(table.values()), ids=list(table))
