"""Unmistakable names for a security hole. The chooser recognises one that is only described."""

import re

# In lower case, and each branch opens with a letter: that is eight times as fast as IGNORECASE.
NAMES = re.compile(
    r"""
    \b(?:
        vulnerab(?<!\bno\svulnerab)(?<!\b0\svulnerab)(?<!\bnot\svulnerab)
      | exploitable | security\s+(?:hole|flaw|bug|issue) | cve-\d | ghsa- | xss\b | ssrf\b | rce\b | idor\b
      | (?:sql|command|shell|code)\s+injection | (?:path|directory)\s+traversal | privilege\s+escalation
      | auth\w*\s+bypass | remote\s+code\s+execution | attackers?\s+(?:can|could)
    )
    | sicherheitslücke | vulnérabilit | 脆弱性 | 漏洞 | уязвимост
    """,
    re.VERBOSE,
)


def names_a_hole(text: str) -> bool:
    return bool(NAMES.search(text.casefold()))
