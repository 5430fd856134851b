import os

import pytest

from recall_core import RecallError
from recall_sync.address import checked_address


@pytest.mark.parametrize(
    "url",
    [
        "git@github.com:you/memories.git",
        "ssh://git@host.example.test:2222/you/memories",
        "ssh://git@[::1]/memories",
        "https://host.example.test:8443/you/memories.git",
        "file:///mnt/me@work/memories.git",
        "/mnt/a:b/me@work/memories.git",
        "alias:memories",
    ],
)
def test_an_ordinary_address_is_kept_as_it_is(url):
    assert checked_address(f" {url}\n") == url


def test_a_local_path_is_made_absolute():
    assert checked_address("../memories.git") == os.path.abspath("../memories.git")
    assert checked_address("~/memories.git") == os.path.expanduser("~/memories.git")


@pytest.mark.parametrize(
    "url",
    [
        "https://you:sesame@host.example.test/memories",
        "https://sesame@host.example.test/memories",
        "https://you:ses/sesame@host.example.test/memories",
        "https://host.example.test/memories?token=sesame",
        "ssh://you:sesame@host.example.test/memories",
        "you:sesame@host.example.test:memories",
        "ext::echo sesame",
        "--upload-pack=sesame",
        "sesame://host.example.test/memories",
        "host.example.test:a\nsesame",
        "",
    ],
)
def test_a_credential_an_option_or_a_program_is_refused_and_not_repeated(url):
    with pytest.raises(RecallError) as refusal:
        checked_address(url)
    assert "sesame" not in str(refusal.value)
