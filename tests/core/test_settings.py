import pytest


@pytest.fixture
def config(sandbox):
    sandbox.home.mkdir()
    return sandbox.home / "config.toml"


def test_a_variable_wins_over_the_legacy_one_which_wins_over_the_file(sandbox, config):
    config.write_text("load_budget_tokens = 1")
    legacy = {"CLAUDE_RECALL_LOAD_BUDGET_TOKENS": "2", "CLAUDE_RECALL_REVIEW": "all"}

    assert sandbox.open(RECALL_LOAD_BUDGET_TOKENS="").settings.load_budget_tokens == 1
    assert sandbox.open(**legacy).settings.load_budget_tokens == 2
    assert sandbox.open(**legacy, RECALL_LOAD_BUDGET_TOKENS="3").settings.load_budget_tokens == 3
    assert sandbox.open(**legacy).settings.review == "doubtful"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_the_file_reads_the_same_however_it_was_saved(sandbox, config, encoding):
    config.write_bytes('# é\r\n\r\nReview = "ALL"\r\nload-budget-tokens = "5"\r\n'.encode(encoding))

    recall = sandbox.open()

    assert (recall.problems, recall.settings.review, recall.settings.load_budget_tokens) == ((), "all", 5)


def test_plugins_to_disable_may_be_an_array(sandbox, config):
    config.write_text('disable_plugins = ["hygiene", "outcomes"]')

    recall = sandbox.open()

    assert (recall.problems, recall.settings.disable_plugins) == ((), "hygiene,outcomes")


def test_set_and_unset_keep_the_rest_of_the_file(sandbox, config):
    config.write_text("# mine\nllm = 'off'  # really\n")

    sandbox.recall("config", "set", "RECALL_CAPTURE_HEADLESS", "yes")

    assert sandbox.json("config")["capture_headless"] is True
    assert sandbox.recall("config", "get", "llm").stdout == "off\n"
    sandbox.recall("config", "unset", "capture_headless")
    assert config.read_text() == "# mine\nllm = 'off'  # really\n"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("\nreview = [", "line 2"),
        ("reveiw = 'all'", "no setting named 'reveiw'"),
        ("load_budget_tokens = -1", "-1"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(sandbox, config, content, cause):
    config.write_text(content)

    line = sandbox.error("list")

    assert str(config) in line
    assert cause in line
    assert cause in sandbox.recall("doctor", exits=1).stdout


def test_a_bad_value_is_not_saved(sandbox, config):
    assert "'doubtful' or 'all'" in sandbox.error("config", "set", "review", "some")
    assert not config.exists()


def test_a_repository_cannot_change_settings_or_hold_the_home(sandbox):
    for name in (".env", "config.toml", ".recall/config.toml"):
        (sandbox.project / name).parent.mkdir(exist_ok=True)
        (sandbox.project / name).write_text('RECALL_REVIEW="all"')

    assert sandbox.json("config", env={"RECALL_LLM": "off"})["review"] == "doubtful"
    assert sandbox.json("status", env={"RECALL_HOME": "memory"})["home"] == str(sandbox.user / "memory")
