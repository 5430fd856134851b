"""Counts, buttons and trials say what is so."""

from unittest import mock

import pytest

from recall_core import Curator, Inspector
from recall_core.base import clock
from support.cockpit import Client, words

WORDINGS = ("no emoji in commit messages", "stop putting emojis in the commit messages")


def learned(sandbox, days=30):
    return [day.learned for day in Inspector(sandbox.open()).days(None, days)]


def test_a_restatement_a_restore_and_a_prompt_that_teaches(sandbox, tab):
    for text in WORDINGS:
        sandbox.remember(text)
    tab.open("/health")
    assert "Rules learned 1 " in tab.text()

    older, newer = (sandbox.remember(text).memory for text in ("use npm, not pnpm", "use pnpm, not npm"))
    tab.open(f"/memory/{older.id}")
    tab.follow("button:text('Restore')")
    tab.open("/review")
    tab.follow("text=Approve: retire the newer rule")
    assert f"It replaces: {newer.text}" in tab.text(".notice")

    tab.open("/try").fill("#text", "never use eval")
    tab.follow("text=Try as a prompt")
    assert ("It would teach a rule" in tab.text(), "say nothing" in tab.text()) == (True, False)
    assert "never use eval" not in sandbox.texts("--state", "any")


def test_a_rule_counts_on_the_day_of_its_first_wording_however_often_it_is_restated(sandbox):
    with mock.patch.object(clock, "now", return_value=clock.ago(3 * 86400)):
        sandbox.remember(WORDINGS[0])
    for text in (*WORDINGS[::-1], WORDINGS[1]):
        last = sandbox.remember(text)
        assert (last.action, learned(sandbox, 4), learned(sandbox, 2)) == ("superseded", [1, 0, 0, 0], [0, 0])

    curator = Curator(sandbox.open())
    curator.delete(last.memory.id, curator.dossier(last.memory.id).version)
    assert sum(learned(sandbox)) == 0


@pytest.mark.parametrize("first", [{"origin": "agent"}, {"doubt": "unsure"}])
def test_a_note_or_a_proposal_was_no_rule_before_it_was_restated(sandbox, first):
    with mock.patch.object(clock, "now", return_value=clock.ago(86400)):
        sandbox.remember(WORDINGS[0], **first)
    sandbox.remember(WORDINGS[1])

    assert learned(sandbox, 2) == [0, 1]


def test_a_reversal_is_a_rule_of_its_own_and_a_new_conflict_retires_the_older(sandbox):
    for text in ("use npm, not pnpm", "use pnpm, not npm"):
        sandbox.remember(text)
    assert sum(learned(sandbox)) == 2

    for text in ("indent with tabs, and never use default exports", "indent with spaces"):
        sandbox.remember(text)
    assert "Approve: retire the older rule" in words(Client(sandbox).get("/review"))


def test_a_trial_leads_with_what_a_prompt_would_teach(sandbox):
    sandbox.remember("use pnpm, not npm")
    client = Client(sandbox, RECALL_LLM="off")

    for text, headline in {
        "use pnpm, not npm": "It would repeat a rule that Recall knows",
        "always use npm, not pnpm": "It would teach a rule, in place of another",
        "what time is it?": "Recall would say nothing",
    }.items():
        assert f"Try as a prompt {headline}" in words(client.post("/try", kind="prompt", text=text))


def test_a_trial_of_keep_or_drop_gives_the_answer_and_decides_nothing(sandbox):
    held, client = sandbox.remember("keep commits small", doubt="unsure").memory, Client(sandbox)

    for text, answer in {
        f"recall keep {held.short_id}": f"Recall kept {held.short_id}",
        f"recall drop {held.short_id}": f"Recall dropped {held.short_id}",
        "recall drop 0123abcd": "Recall changed nothing. No memory has the id",
        "recall keep": "It would keep what Recall had just announced",
    }.items():
        assert answer in words(client.post("/try", kind="prompt", text=text))
    with sandbox.open().read() as store:
        assert (store.get(held.id), len(store.history(held.id))) == (held, 1)


def test_a_trial_shows_a_scoped_rule_only_where_a_session_would_be_sent_it(sandbox):
    (sandbox.project / "web").mkdir()
    sandbox.remember("keep the changelog short", until="2999-01-01")
    local = sandbox.remember("indent with tabs", folder="web").memory
    inspector = Inspector(Client(sandbox).recall)

    assert inspector.try_command("ls").verdict == "silent"
    assert inspector.try_prompt("what time is it?").verdict == "silent"
    assert [cause.memory.id for cause in inspector.try_command("touch web/a.js").causes] == [local.id]


def test_search_takes_as_short_a_start_of_an_id_as_the_commands_do(sandbox):
    rule, client = sandbox.remember("keep commits small").memory, Client(sandbox)

    assert rule.text in words(client.get(f"/memory?q={rule.id[:4]}"))
    assert rule.text not in words(client.get(f"/memory?q={rule.id[:4]}+zebra"))


def test_a_rule_past_its_last_day_is_called_expired(sandbox):
    sandbox.remember("use pnpm, not npm", until="2020-01-01")

    page = words(Client(sandbox).get("/memory"))

    assert ("Expired" in page, "Advisory" in page) == (True, False)
    assert sandbox.recall("list").stdout.splitlines()[1].split()[2] == "expired"
