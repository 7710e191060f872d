from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hypersdi import Document, Filter, Profile
from hypersdi.errors import QueryError
from hypersdi.query.parser import is_plain, parse_query
from hypersdi.query.syntaxes.registry import SYNTAXES

WORDS = "wxyz"
SUBSETS = ["".join(subset) for size in range(5) for subset in combinations(WORDS, size)]


def delivered(query):
    engine = Filter([Profile.from_query("order", query, threshold=0)])
    return {
        words for words in SUBSETS if engine.match(Document(id="1", title="", text=" ".join(words)))
    }


def where(condition):
    return {words for words in SUBSETS if eval(condition, {word: word in words for word in WORDS})}


@pytest.mark.parametrize(
    ("query", "condition"),
    [
        ("w x", "w or x"),
        ("w, x; y", "w or x or y"),
        ("+w x", "w"),
        ("+w +x -y", "w and x and not y"),
        ("w AND x OR y", "w and x or y"),
        ("w OR x AND y", "w or x and y"),
        ("(w OR x) AND (y OR z)", "(w or x) and (y or z)"),
        ("w x AND y", "(w or x) and y"),
        ("w NOT x", "w and not x"),
        ("w OR x NOT y", "(w or x) and not y"),
        ("w OR x -y", "(w or x) and not y"),
        ("w AND NOT x OR y", "w and not x or y"),
        ("NOT w AND x", "x and not w"),
        ("w AND (NOT x)", "w and not x"),
        ("w (NOT x)", "w and not x"),
        ("w -(x y)", "w and not (x or y)"),
        ("w NOT (x AND y)", "w and not (x and y)"),
        ("+(w x) +y", "(w or x) and y"),
        ("+w +x OR +y +z", "w and x or y and z"),
        ("(w -x) OR y", "w and not x or y"),
        ("w –x", "w and not x"),
    ],
)
def test_operators_work_as_people_expect(query, condition):
    assert delivered(query) == where(condition)


def expressions():
    def combine(parts):
        return st.tuples(parts, st.sampled_from(["AND", "OR", "AND NOT"]), parts).map(
            lambda it: f"({' '.join(it)})"
        )

    return st.recursive(st.sampled_from(WORDS), combine, max_leaves=7)


@given(expressions())
def test_bracketed_expressions_are_boolean_logic(query):
    assert delivered(query) <= where(query.lower())
    if "NOT" not in query:
        assert delivered(query) == where(query.lower())


def test_terms_weights_and_fields():
    query = parse_query(
        'Solar "Heat  Pump"^2 +subsidy -crypto Title:(tender bid^1,5)^2 '
        'author:"A. Smith" photovolt*'
    )
    assert query.terms == {
        "solar": 1,
        "heat pump": 2,
        "subsidy": 1,
        "title:tender": 2,
        "title:bid": 3,
        "author:a. smith": 1,
        "photovolt*": 1,
    }


@pytest.mark.parametrize(
    ("query", "threshold"),
    [
        ("a b", "auto"),
        ("a OR b", "auto"),
        ("+a b", "auto"),
        ("a -b", "auto"),
        ("+a -b", 0),
        ("a AND (b OR c)", 0),
    ],
)
def test_only_a_query_of_nothing_but_conditions_is_a_strict_alert(query, threshold):
    assert Profile.from_query("order", query).threshold == threshold


@pytest.mark.parametrize(
    ("query", "complaint", "place"),
    [
        ("", "missing", ">>>"),
        ('solar "heat pump', "never closed", 'solar >>>"heat'),
        ("solar (wind", "never closed", "solar >>>(wind"),
        ("solar) wind", "never opened", "solar>>>)"),
        ("solar AND", "missing", "AND>>>"),
        ("solar OR OR wind", "missing", "OR >>>OR"),
        ("solar^much", "needs a weight", "solar>>>^much"),
        ("solar^0", "needs a weight", "solar>>>^0"),
        ("titel:solar", "unknown field", ">>>titel:"),
        ('"heat * pump"', "needs a word", '>>>"heat'),
        ("a*b*c*d*e", "too many wildcards", ">>>a*"),
        ("dam NEAR/3", "joins words", "dam >>>NEAR/3"),
        ("(dam AND weir) NEAR/3 leak", "joins words", ">>>NEAR/3"),
        ("dam NEAR/3 title:leak", "before the whole", ">>>NEAR/3"),
        ("dam NEAR/300 leak", "at most 255", ">>>NEAR/300"),
        ("solar ???", "letter or digit", "solar >>>???"),
        ("solar - wind", "stands alone", "solar >>>-"),
        ("'heat pump'", "double quotes", ">>>'heat"),
        ("-crypto", "only excludes", ">>>-crypto"),
        ("solar OR NOT wind", "nearly everything", "OR >>>NOT"),
        ("(" * 60 + "a", "nested", ">>>("),
        ("a " * 110_000, "characters", ">>>a"),
    ],
    ids=lambda value: value[:20],
)
def test_a_wrong_query_is_pointed_at(query, complaint, place):
    with pytest.raises(QueryError) as raised:
        parse_query(query)
    assert complaint in str(raised.value)
    assert place in str(raised.value)


@given(
    st.lists(
        st.sampled_from(
            [*'()"+-^*?~:, ', " NEAR/1 ", "a", "b2", "2", "title:", " AND ", " OR ", " NOT "]
        )
    ).map("".join)
    | st.text()
)
def test_any_text_is_a_query_or_a_query_error(text):
    try:
        assert parse_query(text).terms
    except QueryError as error:
        assert 0 <= error.position <= len(text)


TERMS = ["solar", '"solar"', '"heat pump"', "and", '"or not"', "near", "the", "a"]
WEIGHTS = ["", "^2", "^0.5", "^0.05", "^0.001", "^1.25", "^99.9", "^1000", "^02"]


@given(st.lists(st.tuples(st.sampled_from(TERMS), st.sampled_from(WEIGHTS)), min_size=1))
def test_brackets_change_nothing_in_a_query_of_words_phrases_and_weights(clauses):
    query = " ".join(term + weight for term, weight in clauses)
    plain = parse_query(query)
    bracketed = parse_query(f"({query})")
    assert plain == bracketed
    assert list(plain.terms) == list(bracketed.terms)


FOREIGN_WORDS = [
    "exp",
    "adj",
    "ti",
    "ab",
    "pre",
    "w",
    "intitle",
    "pubyear",
    "aft",
    "around",
    '"a b"',
]


@given(st.lists(st.tuples(st.sampled_from(TERMS + FOREIGN_WORDS), st.sampled_from(WEIGHTS))))
def test_a_plain_query_has_no_marks_of_another_system(clauses):
    query = " ".join(term + weight for term, weight in clauses)
    assert not (is_plain(query) and any(syntax.is_marked(query) for syntax in SYNTAXES.values()))
