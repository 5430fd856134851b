import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recall_core.hosts.wiring.json_text import as_strict, rewrite, without_comments

VALUES = st.recursive(
    st.none() | st.integers(2, 9) | st.text('a"\\\n{],é', max_size=3),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text("ab:", max_size=2), inner, max_size=3)
    ),
    max_leaves=8,
)
OBJECTS = st.dictionaries(st.text("abc", max_size=1), VALUES, min_size=1)
INDENTS = st.sampled_from([None, 0, 2, 4, "\t"])


@given(OBJECTS, OBJECTS, INDENTS)
def test_the_result_holds_the_new_value(old, new, indent):
    assert json.loads(rewrite(json.dumps(old, indent=indent), new)) == new


@given(OBJECTS, VALUES, INDENTS, st.sampled_from(["\n", "\r\n"]))
def test_adding_a_key_follows_the_files_style_and_removing_it_is_exact(old, value, indent, newline):
    def spell(document):
        return json.dumps(document, indent=indent, ensure_ascii=False).replace("\n", newline) + newline

    added = rewrite(spell(old), old | {"new": value})

    assert added == spell(old | {"new": value})
    assert rewrite(added, old) == spell(old)


def test_what_is_not_changed_keeps_its_odd_spelling():
    text = '{ "n" : 1.50e3,\n   "s":"\\u00e9\\/", "d": 1, "d": 2,\n   "list": [ {"a":1} ,  {"b":2} ] }'
    value = json.loads(text)
    value["list"][1]["b"] = 3
    value["list"].append(4)

    assert rewrite(text, value) == text.replace('{"b":2}', '{"b":3},  4')


@given(OBJECTS, OBJECTS, INDENTS, st.randoms(use_true_random=True))
def test_no_comment_is_lost_or_repeated_wherever_it_stands(old, new, indent, random):
    def commented(token):
        form = random.choice(["", "", ' // "#{}, }}\n', " /* #{} ] // */"])
        is_last = token[0] not in "[{" and token.string[token.end() :].lstrip()[:1] in ("]", "}")
        comma = random.choice(["", ",", " ,"]) if is_last else ""
        return token[0] + random.choice(["{0}{1}", "{1}{0}"]).format(comma, form.format(token.start()))

    text = re.sub(r'"(?:[^"\\]|\\.)*"|\w+|\S', commented, json.dumps(old, indent=indent))

    changed = rewrite(text, new)

    assert json.loads(as_strict(changed)) == new
    assert sorted(re.findall(r"#\d+", changed)) == sorted(re.findall(r"#\d+", text))


def test_a_comment_stays_beside_its_line_when_a_key_comes_and_goes():
    text = '// top\n{\n  // why\n  "url": "http://a/*b*/" // mine\n}\n'
    old = json.loads(without_comments(text))

    added = rewrite(text, old | {"new": 1})

    assert added == '// top\n{\n  // why\n  "url": "http://a/*b*/", // mine\n  "new": 1\n}\n'
    assert rewrite(added, old) == text


def test_trailing_commas_stay_when_a_key_comes_and_goes():
    text = '{\n  "list": [",]",],\n  "last": 1, // mine\n}\n'
    old = {"list": [",]"], "last": 1}

    added = rewrite(text, old | {"new": 2})

    assert added == text.replace("mine", 'mine\n  "new": 2,')
    assert rewrite(added, old) == text


@pytest.mark.parametrize("text", ["{,}", "[ /**/ ,]", "[1,,]"])
def test_a_comma_after_no_value_is_still_an_error(text):
    with pytest.raises(ValueError, match=r"Expecting|trailing"):
        json.loads(as_strict(text))
