from tests.support.crashes import survive


def test_what_was_acknowledged_survives_kills(database_url, tmp_path):
    acknowledged = survive(5, 1, tmp_path, database_url)

    assert acknowledged["marks, saves and highlights"] >= 15
    assert acknowledged["forms"] > 0
