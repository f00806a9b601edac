import pytest

from handoff import forge

GITHUB = "https://github.com/example/kiln.git"
GITLAB = "https://gitlab.example.org/group/sub/kiln/"
FORGEJO = "https://codeberg.org/example/kiln"


@pytest.mark.parametrize(
    ("repository", "commit", "lines", "pull_request"),
    [
        (GITHUB, "/commit/abc", "/blob/abc/src/a%20b.py#L3-L9", "/pull/7"),
        (GITLAB, "/-/commit/abc", "/-/blob/abc/src/a%20b.py#L3-9", "/-/merge_requests/7"),
        (FORGEJO, "/commit/abc", "/src/commit/abc/src/a%20b.py#L3-L9", "/pulls/7"),
    ],
)
def test_each_forge_has_its_layout(repository, commit, lines, pull_request):
    base = forge.web_address(repository)
    assert base.endswith("/kiln")
    assert forge.commit_url(repository, "abc") == base + commit
    assert forge.file_url(repository, "abc", "src/a b.py", (3, 9)) == base + lines
    assert forge.pull_request_url(repository, "7") == base + pull_request
    assert forge.pull_request_number(repository, base + pull_request) == "7"


def test_lines_of_markdown_are_shown_as_source():
    assert forge.file_url(GITHUB, "abc", "README.md", (4, 4)).endswith("/README.md?plain=1#L4")
    assert forge.file_url(GITHUB, "abc", "README.md").endswith("/README.md")


def test_a_repository_on_disk_has_no_pages():
    assert forge.commit_url("file:///srv/kiln.git", "abc") is None
    assert forge.file_url("file:///srv/kiln.git", "abc", "a.py") is None


@pytest.mark.parametrize(
    "url",
    [
        "https://github.com/example/kiln-private/pull/7",
        "https://github.com/other/kiln/pull/7",
        "https://github.com/example/kiln/issues/7",
        "https://github.com/example/kiln/../secret/pull/7",
    ],
)
def test_a_pull_request_elsewhere_has_no_number(url):
    assert forge.pull_request_number(GITHUB, url) is None
