"""SIGKILL at every state change between a live page and the last email, and of a withdrawal."""

from nightdesk.steps import site_folder
from tests.support.stage import READERS


def test_from_a_live_page_to_the_last_email(stage):
    def nobody_has_two():
        assert len(stage.issues_received()) == len(set(stage.issues_received()))

    def each_has_one_or_the_owner_knows():
        nobody_has_two()
        assert stage.issue()["state"] == "done"
        unknown = stage.unknown("issue")
        assert {*stage.issues_received(), *(address for _, address in unknown)} == set(READERS)
        status = stage.run("status").said
        assert all(f"{number}: unknown" in status for number, _ in unknown + stage.unknown("notice"))
        assert stage.told().count("is published") == 1 or stage.unknown("notice")
        assert ("may or may not have arrived" in stage.told()) == bool(unknown) or stage.unknown("notice")
        assert "restored" not in stage.told()

    points = stage.crash_everywhere(
        lambda: stage.at("live"), stage.nightly, nobody_has_two, each_has_one_or_the_owner_knows
    )
    print(len(points), *points, sep="\n")
    assert stage.issues_received() == READERS
    for state in ("issues mailing", "deliveries sending", "deliveries sent", "issues done"):
        assert any(state in point for point in points)


def test_from_kill_to_withdrawn(stage):
    def begin():
        stage.at("staged").reply(stage.notice("is published"), "kill")

    def not_called_gone_too_soon():
        assert stage.issue()["state"] != "killed" or not stage.page().exists()

    def gone():
        assert stage.issue()["state"] == "killed"
        assert not stage.page().exists()
        assert site_folder.scan(stage.site) == site_folder.scan(stage.home.root / "site")
        assert not any(stage.slug.encode() in path.read_bytes() for path in stage.site.rglob("*.*ml"))
        assert not any(map(site_folder.is_search, site_folder.scan(stage.site)))
        assert not list(stage.home.root.glob("room/*"))
        assert stage.told().count("is withdrawn") == 1 or stage.unknown("notice")
        assert stage.issues_received() == READERS

    points = stage.crash_everywhere(begin, stage.replies, not_called_gone_too_soon, gone)
    print(len(points), *points, sep="\n")
    for state in ("withdrawing", "killed"):
        assert any(f"issues {state}" in point for point in points)
