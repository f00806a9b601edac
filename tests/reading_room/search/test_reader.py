import pytest
from hypothesis import given
from hypothesis import strategies as st

from reading_room.search.finder import Finder
from tests.support.rooms import FILES, best, reader


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    return reader(
        tmp_path_factory.mktemp("room"), FILES | {"ja.md": "潮汐表は毎晩更新されます。", "fr.md": "Marées"}
    )


@pytest.mark.parametrize(
    ("question", "path"),
    [
        ("parsing of names", "main.py"),
        ("parse_harbour_name", "main.py"),
        ("HarbourName", "main.py"),
        ("installation", "README.md"),
        ("snapshots", "README.md"),
        ("潮汐表の更新", "ja.md"),
        ("MAREES", "fr.md"),
    ],
)
def test_a_word_is_found_in_any_of_its_forms(room, question, path):
    assert best(room, question).path == path


@given(
    st.lists(
        st.sampled_from([*"\"'*^:(){}-+\0", "NEAR", "AND", "NOT", "title:", "²"]) | st.text(max_size=4),
        max_size=8,
    )
)
def test_a_question_is_never_query_syntax(room, noise):
    found = Finder(room).candidates(f"{''.join(noise)} harbour {' '.join(noise)}", code=True)
    assert "main.py" in [excerpt.passage.path for excerpt in found]


def test_a_quote_is_found_however_it_is_spaced_but_not_inside_a_word(room):
    passage = best(room, "installing")
    assert passage.text[slice(*passage.find("then  start"))] == "then\nstart"
    assert [passage.find(quote) for quote in ("hen start", "Then start", " ")] == [None] * 3


def test_folders_are_listed_and_files_opened(room):
    assert room.files("") == ["lantern/"]
    assert room.files("lantern/tests") == ["lantern/tests/test_backups.py"]
    assert "lantern/tests/" in room.files("lantern/") and not room.files("lantern/te")
    assert [each.heading for each in room.file("lantern/README.md")] == [
        "Lantern",
        "Lantern > Installing",
        "Lantern > Backups",
    ]


def test_the_reranker_gives_the_scores_on_its_model_card(room, search_models):
    texts = [
        "Berlin had a population of 3,520,031 registered inhabitants in an area of 891.82 square kilometers.",
        "Berlin is well known for its museums.",
    ]
    scores = Finder(room, search_models)._reranker.scores("How many people live in Berlin?", texts)
    assert scores == pytest.approx([8.607, -4.320], abs=0.01)


def test_the_reader_tells_an_answer_from_a_text_on_the_subject(room, search_models):
    texts = ["A snapshot is kept for a month.", "A snapshot is taken every night."]
    answers, related = Finder(room, search_models)._reader.scores("How long is a snapshot kept?", texts)
    assert answers > 5 and related < answers
