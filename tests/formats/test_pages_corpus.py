from bench.studies.extraction import benchmark_cases, markup_kept, read, score


def test_accuracy_on_the_benchmark(shared):
    cases = benchmark_cases(shared / "corpus/pages")
    assert score(cases, [read(case.data, case.url).content for case in cases]).f1 >= 0.965


def test_markup_survives(shared):
    shares = {tag: kept / expected for tag, (kept, expected) in markup_kept(shared / "corpus/pages").items()}
    assert min(shares.values()) >= 0.95, shares
