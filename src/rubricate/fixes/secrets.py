"""Masking secrets in text that is about to be pasted into another service."""

import re

MASK = "[masked]"

_NAME = r"(?:secret|passw(?:or)?d|pwd|api[_-]?key|access[_-]?key|private[_-]?key|token)"
# In each pattern the first group is kept, and the rest of the match is masked.
_PATTERNS = [
    re.compile(pattern)
    for pattern in (
        r"(-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----\s?)[^`]*?(?=\s?-----END|`|\Z)",
        r"\b()(?:sk|rk|pk_live|gh[pousr]|github_pat|glpat|hf|xox[abprs])[-_](?=[\w-]{0,80}[A-Z\d])"
        r"[\w-]{16,}",
        r"\b()(?:A[KS]IA[A-Z\d]{16}|AIza[\w-]{30,})",
        r"(?<![\w-])()eyJ[\w-]{10,}\.[\w-]{10,}\.[\w-]{10,}",
        r"(\bBearer )[\w.~+/=-]{16,}",
        r"(://[^\s:/@]{1,64}:)[^\s/@{$]{1,128}(?=@)",
        rf"""(?i)({_NAME}(?:_?key)?["']?\]?(?:: ?str)? ?[:=] ?[bf]?["'])[^"'\s{{$]{{6,}}(?=["'])""",
        rf"(?m)(^[-+ ]?(?:export )?[A-Z_]{{0,40}}{_NAME.upper()}[A-Z_]{{0,40}}=)[\w+/=-]{{8,}}$",
    )
]


def mask(text: str) -> str:
    for pattern in _PATTERNS:
        text = pattern.sub(rf"\g<1>{MASK}", text)
    return text
