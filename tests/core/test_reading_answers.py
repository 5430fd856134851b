"""Reading an answer from what a model printed, for any question."""

import json
import random
from typing import Literal

import pytest
from pydantic import BaseModel

from recall_core.llm.answers import Itemised, parse


class Pet(BaseModel):
    number: int
    sort: Literal["house-cat", "dog"] = "dog"
    nick_names: list[str] = []
    is_tame: bool = True


class Pets(BaseModel):
    pets: list[Pet]


class SomePets(Itemised):
    pets: list[Pet]


CAT = Pet(number=1, sort="house-cat", nick_names=["a}"])
ITEM = CAT.model_dump_json(exclude_defaults=True)
DRAFT = '{"pets": [{"number": 7}]}'


@pytest.mark.parametrize("kind", [Pets, SomePets])
@pytest.mark.parametrize(
    "reply",
    [
        '{"Pets": [{"NUMBER": "1", "Sort": "House_Cat", "nickNames": ["a}"]}]}',
        '{"pets": [{"number": 1, "sort": "house-cat", "nick_names": ["a}",],},],}',
        "{'pets': [{number: 1, 'sort': 'house-cat', 'nick_names': ['a}'], 'is_tame': True}]}",
        '{"pets": [{"number": 1, "sort": "house-cat", "nick_name": "a}", "is_tame": null}]}',
        f'{{ // that\'s all ]\n"pets": [{ITEM}]}}',
        f'{{"pets": [{ITEM[:-1]}]}}',
        f'{{"pets": {ITEM}}}',
        f"Here [1] it is: [{ITEM}]",
        f'{DRAFT} No, wait. ```json\n{{"pets": [{ITEM}]}}\n``` {{"note": "done"}} [] {{}}',
        f'{DRAFT[:-4]}... let me start again: {{"pets": [{ITEM}]}}',
    ],
)
def test_harmless_variants_are_read(kind, reply):
    answer = parse(reply, kind)

    assert (answer.pets, getattr(answer, "is_whole", True)) == ([CAT], True)


@pytest.mark.parametrize("kind", [Pets, SomePets])
@pytest.mark.parametrize(
    "reply",
    [
        f"<think>{DRAFT} or perhaps",
        f'{DRAFT} No, wait: {{"pets": [{{"number": 1, "so',
        '{"pets": [{"number": 1, "sort": "fish"}]}',
        '{"pets": "none"}',
        '{"pets": [{"number": 1, "nick_names": }]}',
        '{"pets": [{"number": 1, "nick_names": ["a"], "nick_names": ["b"]}]}',
        '{"a":' * 5000,
        '[{"a":' * 3000 + "1," + "}]" * 3000,
    ],
    ids=range(8),
)
def test_a_draft_or_another_shape_is_no_answer(kind, reply):
    assert parse(reply, kind) is None


def test_a_repair_leaves_every_string_as_it_was_written():
    names = ["^OPS-[0-9]+ ", 'x = "a" ', "a\n  b\n", "", "#0", "it's // é"]
    reply = f'{{"pets": [{{"number": 1, "nick_names": {json.dumps(names)[:-1]}, "\\d+\\.",]}}]}}'

    assert parse(reply, Pets).pets[0].nick_names == [*names, r"\d+\."]


@pytest.mark.parametrize("reply", [f'{{"pets": [{ITEM}, {{"number": "two"}}]}}', f"{ITEM}\n"])
def test_only_an_itemised_answer_is_kept_in_part(reply):
    answer = parse(reply, SomePets)

    assert (answer.pets, answer.is_whole, parse(reply, Pets)) == ([CAT], False, None)


@pytest.mark.parametrize("seed", range(4))
def test_a_reply_that_is_cut_anywhere_gives_just_its_whole_items(seed):
    chance = random.Random(seed)
    pieces = ['"', "}", "]", "{", "[", "\\", "'", "//", '{"number": 9}', " a"]
    pets = [Pet(number=n, nick_names=["".join(chance.choices(pieces, k=4))], is_tame=False) for n in range(3)]
    items = [json.dumps(each.model_dump()) for each in pets]
    reply = f'{{"pets": [{", ".join(items)}]}}'

    for length in range(len(reply) - 1):
        whole = [pet for pet, item in zip(pets, items, strict=True) if item in reply[:length]]
        answer = parse(reply[:length], SomePets)

        assert (answer and (answer.pets, answer.is_whole)) == ((whole, False) if whole else None), length
        assert parse(reply[:length], Pets) is None
