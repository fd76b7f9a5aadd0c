"""Says which verdicts turn on how an answer is written, and so can't be checked once rendered."""

import re
from collections.abc import Mapping

from rubricate.core.suite import Criterion
from rubricate.grading.verdicts import Verdict

_WORDING = re.compile(
    r"""\b(?:
      markdown | markup | latex | plain[ -]text | format(?:s|ted|ting)? | bullet\w* | bold\w*
    | italic\w* | asterisks? | backticks? | (?:sub)?headings? | white[ ]?space | indent\w*
    | code[ -](?:block|fence)s? | fenced | (?:numbered|ordered|unordered)[ ]lists?
    | (?:line[ ]breaks?|blank[ ]lines?|(?:one|single)[ ]line) | boxed | minified
    | (?:uses?|using|has|no|with|without|section)[ ]headers?
    | (?:uses?|using|as|in|no|without|includes?|contains?)[ ](?:an?[ ]|any[ ])tables?
    | (?:uses?|no|without)[ ]tables
    | (?:valid|only|raw|as|in|is|but)[ ](?:json|yaml|xml|html|csv) | json[ ]only
    )\b""",
    re.VERBOSE | re.IGNORECASE,
)
_CHECKS_OF_FORM = {"markdown", "lines", "characters", "equals", "prefix", "suffix"}
_ONLY_MARKS = re.compile(r"[\s*_`#>|$\\{}-]*[*_`#>|$\\{}][\s*_`#>|$\\{}-]*")


def is_about_form(criterion: Criterion) -> bool:
    return _WORDING.search(criterion.text) is not None or _checks_form(criterion.check)


def needs_source(verdict: Verdict) -> bool:
    """Say whether its criterion is about form, or its evidence is marks that rendering removes."""
    quotes = (verdict.answer.quote(excerpt)[:80] for excerpt in verdict.excerpts())
    return is_about_form(verdict.criterion) or any(map(_ONLY_MARKS.fullmatch, quotes))


def _checks_form(check: object) -> bool:
    if isinstance(check, list | tuple):
        return any(map(_checks_form, check))
    if not isinstance(check, Mapping):
        return False
    inner = [check.get(kind) for kind in ("not", "all", "any")]
    is_json = check.get("valid") == "json"
    return is_json or not _CHECKS_OF_FORM.isdisjoint(check) or _checks_form(inner)
