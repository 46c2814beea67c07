import re

from hypothesis import given
from hypothesis import strategies as st

from aspectum.data.edits import joined, rewritten
from aspectum.data.frames import Frame
from aspectum.data.opinions import read_opinions
from aspectum.data.table import ReadOptions
from aspectum.data.writing import opinion_header, opinion_rows
from aspectum.records import Document, Opinion


@st.composite
def documents(draw):
    words = draw(st.lists(st.sampled_from(["tea", "é", "good", "Tea"]), min_size=2, max_size=8))
    text = " , ".join(words)
    spans = [match.span() for match in re.finditer(r"\w+", text)]
    aspect, opinion = draw(st.permutations(spans))[:2]
    return Document(
        text, (Opinion("positive", (aspect,), opinion), Opinion("negative", (), aspect))
    )


def words(document):
    spans = (span for each in document.opinions for span in (*each.aspect, each.opinion))
    return [document.text[slice(*span)] for span in spans]


@given(st.lists(documents(), min_size=1, max_size=3), st.sampled_from(["", ";", " and so"]))
def test_opinions_stay_on_their_words(parts, filler):
    changed = rewritten(joined(parts), re.compile(" ,"), lambda _: filler)
    assert words(changed) == [word for each in parts for word in words(each)]


@given(documents())
def test_what_is_written_is_read_back(document):
    header = opinion_header({"aspect", "opinion"})
    frame = Frame("labels", header, [*opinion_rows([document, Document("Hmm")], header)])
    read = read_opinions(frame, ReadOptions()).documents
    assert [each[:2] for each in read] == [document[:2], ("Hmm", ())]
