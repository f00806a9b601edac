"""Stand-ins for systemctl, loginctl and crontab, so that no test touches the real user's timers."""

STAND_IN = """#!/bin/sh
echo "${0##*/} $*" >> "${0%/*}/calls"
[ -e "$0.says" ] && cat "$0.says"
[ ! -e "$0.fails" ]
"""


class Scheduler:
    """Put `path` on PATH."""

    def __init__(self, folder):
        self.folder = folder / "stand-ins"
        self.folder.mkdir()
        self.path = f"{self.folder}:/usr/bin:/bin"
        for name in ("systemctl", "loginctl", "crontab"):
            (self.folder / name).write_text(STAND_IN)
            (self.folder / name).chmod(0o755)
        (self.folder / "calls").touch()

    def says(self, program, text):
        (self.folder / f"{program}.says").write_text(text)

    def fails(self, program):
        (self.folder / f"{program}.fails").touch()

    def calls(self):
        return (self.folder / "calls").read_text().splitlines()


def as_cron_runs(line):
    """A crontab line's command, as crontab(5) hands it to the shell."""
    command = line.split(maxsplit=5)[5]
    assert "%" not in command.replace(r"\%", ""), "cron would cut the command at a bare %"
    return command.replace(r"\%", "%")
