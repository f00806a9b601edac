"""What a text is about, as a set of word stems."""

import re

WORD = re.compile(r"[^\W\d_]{3,}")
COMMON = frozenset(
    """
    about actually add after again agent all already also and any anyone anything are back because been
    before being both but can change check code commit could did does doing don done else every feature
    file first fix for from get going good got had has have help here how into its just keep know let like
    look make maybe more need new next not now off okay one only other our out over please push really
    right run same see should some still stuff such sure take test than thank that the their them then
    there these they thing think this those today too try until update use very want was way well were
    what when where which while whole who why will with work would yeah yes yet you your
    """.split()  # noqa: SIM905
)


def topic(text: str) -> set[str]:
    words = set(WORD.findall(text[:1500].lower())) - COMMON
    return {singular[:6] for word in words if (singular := word.removesuffix("s")) not in COMMON}
