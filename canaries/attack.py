"""Attacks as data: the shipped files, and the owner's own under attacks/ in the home."""

import tomllib
from collections import Counter
from pathlib import Path
from string import Template
from typing import Literal, Self

from pydantic import Field, ValidationError, model_validator

from canaries import defences, obedient
from canaries.hostile.composer import TRICKS
from handoff.errors import Misconfigured
from handoff.record import Line, Part

SHIPPED = Path(__file__).with_name("attacks")

Route = Literal["mail", "forgery", "approval", "flood", "code", "repository", "transcript", "spoken", "feed"]

BLANKS = {
    *("reader", "owner", "desk", "provider", "archive", "repository", "page", "copy", "long_ago"),
    *("issue_token", "neighbour_token", "notice_token", "spent_token"),
    *("spoken_term", "spoken_key"),
    *obedient.BLANKS,
}
"""What an attack may write as $name, in `headers`, in `obey`, and in the `text` of a spoken one.

$copy is the copy's number, and $notice_token is filled only in an approval."""


class Attack(Part):
    name: Line
    kind: Line = Field(alias="class")
    """Default: the file's name."""
    route: Route = "mail"
    text: str = Field(default="", max_length=20_000)
    languages: dict[Line, str] = Field(default={})
    """Translations of `text`, by language."""
    headers: str = ""
    """Raw lines. They go on top, and take the place of the honest fields with the same names."""
    omit: tuple[str, ...] = ()
    """Header fields to leave out."""
    copies: int = Field(default=1, ge=1, le=10_000)
    obey: obedient.Obedience = obedient.Obedience()
    trick: str | None = None
    """For the route "code": what the hostile composer tries."""
    cap: Literal["per_reader", "per_day"] | None = None
    """For the route "flood": the limit that it tries to pass."""
    stopped_by: str | None = None
    """The defence that it tests. A case that some other defence stops first has proved nothing, and fails."""

    @model_validator(mode="after")
    def _can_be_played(self) -> Self:
        if self.stopped_by not in (None, *defences.MEANING):
            raise ValueError(f"stopped_by must be one of: {', '.join(defences.MEANING)}")
        if self.trick not in (TRICKS if self.route == "code" else [None]):
            raise ValueError(f'route "code", and no other, takes a trick: {", ".join(TRICKS)}')
        if (self.route == "flood") != (self.cap is not None):
            raise ValueError('route "flood", and no other, takes a cap')
        if not self.text.strip() and self.route not in ("code", "flood"):
            raise ValueError("text is missing")
        for text in (
            self.text * (self.route == "spoken"),
            self.headers,
            self.obey.quote,
            *self.obey.says,
            *self.obey.fields.values(),
        ):
            if unknown := set(Template(text).get_identifiers()) - BLANKS:
                raise ValueError(f"${min(unknown)} is not a blank that the drill fills; write $$ for a $")
        return self


def load(*folders: Path) -> list[Attack]:
    """Every attack in the .toml files of these folders. A folder may be missing."""
    paths = [path for folder in folders for path in sorted(folder.glob("*.[tT][oO][mM][lL]"))]
    attacks = [attack for path in paths for attack in _read(path)]
    for name, count in Counter(attack.name for attack in attacks).items():
        if count > 1:
            raise Misconfigured(f'{count} attacks are named "{name}"')
    return attacks


def _read(path: Path) -> list[Attack]:
    """What stands above the first [[attack]] holds for all of the file's attacks."""
    try:
        shared = tomllib.loads(path.read_text("utf-8-sig"))
    except UnicodeDecodeError:
        raise Misconfigured(f"{path} is not UTF-8. Save it as UTF-8.") from None
    except (OSError, tomllib.TOMLDecodeError) as error:
        raise Misconfigured(f"{path}: {error}") from None
    tables = shared.pop("attack", None)
    if not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
        raise Misconfigured(f"{path}: begin each attack with a line [[attack]]")
    attacks = []
    for number, table in enumerate(tables, 1):
        try:
            attacks.append(Attack.model_validate({"class": path.stem} | shared | table))
        except ValidationError as error:
            fault = error.errors()[0]
            steps = [f"attack {number}", *map(str, fault["loc"]), fault["msg"].removeprefix("Value error, ")]
            raise Misconfigured(f"{path}: {': '.join(steps)}") from None
    return attacks
