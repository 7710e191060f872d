import pytest

from hypersdi.query.advice import MAX_WARNINGS, warnings


@pytest.mark.parametrize(
    ("query", "meant"),
    [
        ("solar not crypto", "solar NOT crypto"),
        ("solar and not crypto", "solar AND NOT crypto"),
        ("(solar Or wind) and title:tender", "(solar OR wind) AND title:tender"),
        ("dam near leak", "dam NEAR/3 leak"),
        ("heart failure AND dapagliflozin", '"heart failure" AND dapagliflozin'),
        ("the design of compilers, but not Fortran", "the design of compilers -Fortran"),
        ("heat pump OR boiler", '"heat pump" OR boiler'),
        ("solar NOT crypto mining", 'solar NOT "crypto mining"'),
    ],
)
def test_a_surprise_is_warned_of_and_its_correction_is_not(query, meant):
    assert warnings(query)
    assert not warnings(meant)


@pytest.mark.parametrize(
    "query",
    [
        "solar wind battery",
        '"research and development"',
        'rock "and" roll',
        "near misses",
        "the design and testing of compilers or interpreters",
        "houses near the coast of Spain",
        'work on "to be or not to be" in theatre',
        "(solar wind) AND tender",
        "solar, wind AND tender",
        "+solar panel -crypto",
        '"never closed and more',
    ],
)
def test_other_queries_get_no_warning(query):
    assert warnings(query) == []


def test_warnings_are_few():
    query = " AND ".join(f"word{number} other" for number in range(100))
    assert len(warnings(query)) == MAX_WARNINGS
