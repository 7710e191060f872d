import pytest

from hypersdi.formats.extraction import extract


@pytest.mark.parametrize(
    ("headers", "is_kept"),
    [
        ("List-Id: <news.example.org>", True),
        ("List-Unsubscribe: <mailto:leave@example.org>\nAuto-Submitted: auto-generated", True),
        ("List-Post: <mailto:all@example.org>\nIn-Reply-To: <1@example.org>", True),
        ("Precedence: bulk", True),
        ("In-Reply-To: <1@example.org>\nAuto-Submitted: auto-generated", False),
        ("List-Id: <news.example.org>\nAuto-Submitted: auto-replied", False),
    ],
)
def test_a_subject_alone_makes_no_automatic_reply(headers, is_kept):
    mail = f"From: a@example.org\nSubject: Out of Office: working from home\n{headers}\n\nDesks."
    assert bool(extract(mail.encode(), "mail.eml")) == is_kept
