"""SIGKILL at every state change of the nightly. With `-s`, each test prints its crash points."""

from nightdesk.steps import site_folder


def deployed_whole(stage):
    return site_folder.scan(stage.site) == site_folder.scan(stage.home.root / "site")


def test_from_transcripts_to_a_live_page(stage):
    def begin():
        stage.at("fresh").set(review={"minutes": 60, "delays": "email"})

    def no_mail_yet():
        assert stage.issues_received() == []

    def live():
        no_mail_yet()
        assert stage.issue()["state"] == "live"
        assert stage.issue()["sha256"] in stage.page().read_text()
        assert stage.issue()["found_live"] is None
        assert deployed_whole(stage)
        assert any(map(site_folder.is_search, site_folder.scan(stage.site)))
        assert not list(stage.site.rglob(".writing-*"))
        assert stage.told().count("its email waits") == 1 or stage.unknown("notice")

    points = stage.crash_everywhere(begin, stage.nightly, no_mail_yet, live)
    print(len(points), *points, sep="\n")
    for state in ("written", "deploying", "live"):
        assert any(f"issues {state}" in point for point in points)
