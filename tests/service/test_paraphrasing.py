"""`/generate` in other words, with runs and loose targets, on the shipped weights."""

import pytest

from tests.support import problem, result, results

GOOD = ("same", "paraphrase")


def candidates(client, **request):
    return result(client, "/generate", **request)["candidates"]


@pytest.mark.parametrize(
    ("text", "paraphrase"),
    [
        ("Our town has three parks.", "There are three parks in our town."),
        ("She sings beautifully.", "She is a beautiful singer."),
        ("They decided to wait.", "They made a decision to wait."),
        ("Who owns this van?", "Who is the owner of this van?"),
    ],
)
def test_a_target_that_needs_other_words_gets_them(client, text, paraphrase):
    (first,) = candidates(client, text=text, like=paraphrase)
    assert (first["text"], first["pos_distance"]) == (paraphrase, 0)
    assert first["verdict"] in GOOD
    assert first["faithful"] == (first["verdict"] == "same")
    assert first["meaning"] > 0.5
    assert "reason" not in first


def test_names_numbers_unseen_words_and_emoji_are_copied(client):
    text = "Żaneta owns 1,250 zorblets 🎉."
    for candidate in candidates(client, text=text, pos="There/EX *", n=3):
        if candidate["verdict"] in GOOD:
            assert {"Żaneta", "1,250", "🎉"} <= set(candidate["tokens"])
    (first,) = candidates(client, text="Okonkwo repaired 3 zymometers.", pos="It/PRP was/VBD *")
    assert {"Okonkwo", "3", "zymometers"} <= set(first["tokens"])


def test_no_name_is_invented_to_fill_a_slot(client):
    for candidate in candidates(client, text="She slept.", pos="PRP VBD IN NNP .", n=4):
        assert all(token.islower() for token in candidate["tokens"][1:-1])
        assert candidate["verdict"] not in GOOD
        assert candidate["reason"]


def test_a_run_holds_any_number_of_words(client):
    (first,) = candidates(client, text="The hotel has a heated pool.", pos="There/EX VBZ *")
    assert first["text"].startswith("There is a heated pool")
    assert (first["target_pos"], first["pos_match"]) == (["EX", "VBZ", "*"], True)
    (empty,) = candidates(client, text="Dogs bark.", pos="* NNS * VBP * .")
    assert empty["text"] == "Dogs bark."


def test_a_loose_example_gives_its_structure_and_not_its_length(client):
    fields = {"like": "Could you close the account, please?", "fit": "loose"}
    found = result(client, "/generate", text="I want to book a table for four people.", **fields)
    (first,) = found["candidates"]
    assert first["text"].startswith("Could you book a table for four people")
    assert first["verdict"] in GOOD
    assert first["pos_distance"] > 0
    assert "warnings" not in found


def test_variants_in_other_words_differ_in_structure(client):
    text = "The match was cancelled because it rained."
    found = candidates(client, text=text, accept="paraphrase", n=4)
    assert len({tuple(one["pos"]) for one in found}) == len(found) > 1
    assert all(one["verdict"] in GOOD and one["text"] != text for one in found)


def test_accept_filters_and_good_candidates_come_first(client):
    fields = {"text": "Our town has three parks.", "pos": "EX VBP CD NNS IN PRP$ NN .", "n": 8}
    every = candidates(client, **fields)
    good = [one["verdict"] in GOOD for one in every]
    assert good == sorted(good, reverse=True)
    assert set(good) == {True, False}
    assert not any("near" in one["tokens"] for one in every if one["verdict"] in GOOD)
    fitting = [one for one in every if one["verdict"] in GOOD and one["pos_match"]]
    assert candidates(client, **fields, accept="paraphrase") == fitting
    assert candidates(client, **fields, accept="same") == [o for o in fitting if o["faithful"]]


@pytest.mark.parametrize(
    ("pinned", "cause"),
    [
        ("Nadia/_ sold/_ bicycles/_ ./_", "leaves out '14'"),
        ("Nadia/_ sold/_ 14/_ bicycles/_ to/_ Omar/_ ./_", "brings in 'Omar'"),
        ("Nadia/_ has/_ sell/_ 14/_ bicycles/_ ./_", "mistake of verb form"),
        ("Nadia/_ sold/_ with/_ of/_ 14/_ bicycles/_ ./_", "good English"),
    ],
)
def test_a_reason_names_what_is_wrong(client, pinned, cause):
    (only,) = candidates(client, text="Nadia sold 14 bicycles.", pos=pinned)
    assert only["verdict"] not in GOOD
    assert cause in only["reason"]


@pytest.mark.parametrize(
    ("text", "pinned", "cause"),
    [
        ('"We are late," he said.', "He said that we were late .", "out of its quotation"),
        ("The map was only used by pilots.", "Pilots only used the map .", "what 'only' applies"),
    ],
)
def test_the_same_words_in_the_same_roles_can_still_say_otherwise(client, text, pinned, cause):
    (only,) = candidates(client, text=text, pos=[f"{word}/_" for word in pinned.split()])
    assert (only["verdict"], only["meaning"]) == ("changed", 0)
    assert cause in only["reason"]


@pytest.mark.parametrize(
    ("text", "pos", "expected"),
    [
        (
            "We have never slept so badly.",
            "RB VBP PRP VBN RB RB .",
            "Never have we slept so badly.",
        ),
        ("Where did she park?", "PRP VBD WRB .", "She parked where?"),
        ("We have slept badly.", "VBP PRP VBN RB .", "Have we slept badly?"),
        ("Did she park?", "PRP VBD .", "She parked."),
        ("We want to pay.", "PRP MD VB TO VB .", "We would like to pay."),
        ("We pay.", "PRP MD VB .", "We will pay."),
        ("Why did he leave?", "Do/_ you/_ know/_ why/_ *", "Do you know why he left?"),
    ],
)
def test_tags_ask_for_another_mood_or_time_only_where_they_must(client, text, pos, expected):
    assert candidates(client, text=text, pos=pos)[0]["text"] == expected


def test_a_result_does_not_depend_on_its_neighbours(client):
    inputs = [
        {"text": "She sings beautifully.", "pos": "PRP VBZ DT JJ NN ."},
        {"text": "He paints badly.", "pos": "PRP VBZ DT JJ NN ."},
        {"text": "Shut the gate.", "like": "Can you help me?", "fit": "loose"},
    ]
    together = results(client, "/generate", inputs=inputs, n=2)
    assert together == [result(client, "/generate", **one, n=2) for one in inputs]


def test_a_passage_may_be_taken_as_one_sentence(client):
    fields = {"text": "We leave. It rains.", "transform": {"tense": "past"}}
    (whole,) = candidates(client, **fields, split_sentences=False)
    assert len(whole["sentences"]) == 1


@pytest.mark.parametrize(
    ("path", "fields", "cause"),
    [
        ("/generate", {"strict": True, "accept": "paraphrase"}, "strict: lets no paraphrase"),
        ("/generate", {"fit": "loose"}, "needs a target"),
        ("/generate", {"fit": "tight"}, "fit: must be 'exact' or 'loose'"),
        ("/syntax", {"text": None, "pos": "DT *"}, "has no length"),
    ],
)
def test_bad_input_is_refused_with_its_cause(client, path, fields, cause):
    assert cause in problem(client.post(path, json={"text": "Dogs bark.", **fields}), 422)


def test_an_utterance_stays_whole_and_gets_other_openings(client):
    text = "wake me at six a. m. tomorrow"
    request = {"text": text, "spans": [{"start": 11, "end": 29}], "accept": "paraphrase", "n": 5}
    candidates = client.post("/generate", json=request).json()["results"][0]["candidates"]
    assert len({one["tokens"][0] for one in candidates}) > 1
    assert sum(one["text"].endswith(f" {text}") for one in candidates) > 1
    for one in candidates:
        (span,) = one["spans"]
        assert one["text"][span["start"] : span["end"]] == "six a. m. tomorrow"
