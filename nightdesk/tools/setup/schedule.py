"""Installs or removes a home's timers, with systemd if it can and otherwise with cron."""

from nightdesk.core.home import Home
from nightdesk.core.settings import Settings, load
from nightdesk.tools.setup import cron, systemd
from nightdesk.tools.terminal import show, warn


def schedule(home: Home, as_cron: bool, remove: bool) -> None:
    if remove:
        _remove(home, only_cron=as_cron)
        return
    settings = load(home.settings)
    if as_cron:
        _print_crontab(home, settings)
    elif systemd.is_available():
        _install(home, settings)
    else:
        warn("systemd runs no user services here, so nothing was installed. These lines are for cron.")
        _print_crontab(home, settings)


def _install(home: Home, settings: Settings) -> None:
    systemd.install(home, settings)
    show(f"Installed in {systemd.folder()}:")
    at = f"{systemd.nightly_time(settings.day)} {settings.day.timezone}"
    when = {
        "nightly": f"at {at}, or as soon as the machine is up",
        "replies": "every minute",
        "wire": "once a day, retried hourly",
    }
    for lane in systemd.installed(home):
        show(f"  {systemd.unit(home, lane, 'timer').name}: {when[lane.name]}")
    show("What they say is in: journalctl --user -t nightdesk")
    if not systemd.lingers():
        show(systemd.LINGER)


def _print_crontab(home: Home, settings: Settings) -> None:
    lines = cron.lines(home, settings)
    at = f"{systemd.nightly_time(settings.day)} {settings.day.timezone}"
    show(f"# The nightly does its work once a day, from {at}, whatever cron's own zone. {cron.mark(home)}")
    show("\n".join(lines))
    warn("Paste them into `crontab -e`, in place of any earlier ones.")


def _remove(home: Home, only_cron: bool) -> None:
    removed = [] if only_cron else systemd.remove(home)
    for lane in removed:
        show(f"Removed {systemd.unit(home, lane, 'timer').name}")
    if only_cron or cron.installed(home):
        show(
            f"To remove the lines from your crontab:\n  crontab -l | grep -v '{cron.mark(home)}$' | crontab -"
        )
    elif not removed:
        show("No timer is installed for this home.")
