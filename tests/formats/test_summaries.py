import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from leafpost.formats.summaries import SUMMARY_CHARACTERS, prompt_for, summary_in


@pytest.mark.parametrize(
    ("answer", "is_cut_off", "kept"),
    [
        pytest.param(" **One.**\n\n\nTwo.\0 ", False, ("One.\nTwo.", False), id="tidied"),
        pytest.param("<think>Hm.\nWell.</think>\nOne.", False, ("One.", False), id="thought"),
        pytest.param("Hm.</think>One.", False, ("One.", False), id="thought-opened-by-the-template"),
        pytest.param("[THINK]Hm.[/THINK]One.", False, ("One.", False), id="thought-in-brackets"),
        pytest.param("<think>Hm. Well", True, ("", True), id="nothing-but-thought"),
        pytest.param("The first is whole. Then 3.5 an", True, ("The first is whole.", True), id="cut-off"),
        pytest.param(
            "So. Most of it goes on an", True, ("So. Most of it goes on an", True), id="cut-off-early"
        ),
        pytest.param("潮が満ちる。それか", True, ("潮が満ちる。", True), id="cut-off-in-japanese"),
        pytest.param("Again. " * 999, False, (("Again. " * 285).strip(), True), id="rambling"),
    ],
)
def test_what_is_kept_of_an_answer(answer, is_cut_off, kept):
    assert summary_in(answer, is_cut_off=is_cut_off) == kept


@settings(derandomize=True, max_examples=100)
@given(st.text(), st.integers(1, 40))
def test_a_prompt_keeps_to_its_room(text, room):
    prompt = prompt_for("", text, room)

    assert len(prompt.text.encode()) - len(prompt_for("", "", room).text.encode()) <= room
    assert prompt.is_partial == (len(text.encode()) > room)


@settings(derandomize=True, max_examples=100)
@given(st.lists(st.sampled_from(["<think>", "</think>", "\0", "Word. " * 200, "\n"])), st.booleans())
def test_a_summary_is_short_and_holds_no_thought(parts, is_cut_off):
    text, _ = summary_in("".join(parts), is_cut_off=is_cut_off)

    assert len(text) <= SUMMARY_CHARACTERS
    assert "think>" not in text
    assert "\0" not in text
