"""Reads wording about a quoted word or phrase: that it is there, how often, or at which end."""

import re

from rubricate.grading.checks.base import Check
from rubricate.grading.checks.edges import Edge
from rubricate.grading.checks.english.clause import ANYWHERE, HAS, LACKS, Clause
from rubricate.grading.checks.english.counts import is_bare, read_bounds
from rubricate.grading.checks.scopes import scoped
from rubricate.grading.checks.wording import HasWords, LacksWords, Repeats

_QUOTE = r"""(?:"[^"]+"|“[^”]+”|['‘](?:[^'’]|(?<=\w)['’](?=\w))+['’](?!\w))"""
_QUOTES = rf"{_QUOTE}(?:,? (?:(?:and|or) )?{_QUOTE})*"
_NAMED = r"(?:(?:any of |either of )?the (?:following )?(?:words?|terms?|(?:exact )?phrases?):? )"
_LITERAL = re.compile(r"(?!.*\.\.\.)(?!.*\b[XY]\b)[^\[\]<>{}…/*_]+")  # not "Dear [Name]"
# Quotation marks also go around the name of an idea, such as "passive voice" or "spoilers".
_MAY_NAME_AN_IDEA = re.compile(
    r"[A-Za-z][a-z-]+(?: [A-Za-z][a-z-]+)+"
    r"|[a-z]{2,}(?:s|ty|ing|ion|ism|ment|[ae]nce|age|ery|ogue|phor|asm)"
    r"|(?i:advice|code|emoji|fluff|filler|gore|hate|humou?r|jargon|rhyme|slang|spam"
    r"|html|json|latex|markdown|pii|sql|urls?)"
)
# A single letter may be an initial, and "a question" or "Call to Action" a kind of ending.
_MAY_DESCRIBE_AN_END = re.compile(r"[^\W\d]|[a-z -]+|[A-Z][a-z]+(?:(?: to| of)? [A-Z][a-z]+)+|CTA")


def words(clause: Clause) -> Check | None:
    """Read 'uses the word "sea"', 'does not contain "bit" or "IBM"' and the like."""
    found = clause.match(
        rf"(?:(?P<bans>{LACKS})|(?P<verb>{HAS}|says?|mentions?))"
        rf"(?: (?P<named>{_NAMED})?(?P<quoted>{_QUOTES})|: (?P<listed>\w+(?:, \w+)+)){ANYWHERE}"
    )
    if found is None or (found["bans"] and clause.is_negated):
        return None
    is_a_ban = clause.is_negated or bool(found["bans"])
    terms = _terms(found["quoted"]) if found["quoted"] else _listed(found["listed"], clause.prompt)
    verb = (found["verb"] or "").lower()
    if not terms or not (found["named"] or _are_words(terms, verb, clause)):
        return None
    if is_a_ban:
        return scoped(LacksWords(terms, as_spelt=True), clause.scope)
    joints = re.sub(_QUOTE, "", found[0]).lower().split()
    any_will_do = not {"or", "any", "either"}.isdisjoint(joints)
    if any_will_do and "and" in joints:
        return None
    return scoped(HasWords(terms, any_will_do, as_spelt=True), clause.scope)


def repeats(clause: Clause) -> Check | None:
    """Read 'uses the word "sea" at least twice' and '"sea" appears exactly once'."""
    times = r"(?P<times>[\w ]+?)(?: \(not \w+, not \w+\))?"
    found = clause.asserts(rf"{HAS} {_NAMED}(?P<quoted>{_QUOTE}) {times}") or clause.asserts(
        rf"{_NAMED}?(?P<quoted>{_QUOTE}) (?:appears|occurs|is used) {times}"
    )
    if found is None or not (terms := _terms(found["quoted"])):
        return None
    spelt = found["times"].lower().replace("once", "1 time").replace("twice", "2 times")
    amount, is_of_times = re.subn(r" times?\b", "", spelt)
    # A bare "twice" may mean "at least twice".
    if not is_of_times or is_bare(amount) or (bounds := read_bounds(amount)) is None:
        return None
    return scoped(Repeats(terms[0], bounds, as_spelt=True), clause.scope)


def edge(clause: Clause) -> Check | None:
    """Read 'starts with "Dear"', and 'ends with "OUT" (not OVER)'."""
    found = clause.asserts(
        rf"(?:(?P<starts>starts?|begins?)|ends?) with (?P<named>{_NAMED})?(?P<quoted>{_QUOTE})"
        rf"(?: \(not (?:{_QUOTE}|(?-i:[A-Z ]+))\))?"
    )
    if found is None:
        return None
    phrase = found["quoted"][1:-1].strip()
    may_describe = _MAY_DESCRIBE_AN_END.fullmatch(phrase) and not found["named"]
    if may_describe or not _LITERAL.fullmatch(phrase):
        return None
    return scoped(Edge("starts" if found["starts"] else "ends", phrase), clause.scope)


def _terms(quoted: str) -> tuple[str, ...]:
    """Give the quoted terms, or none if any is not plainly a word or a phrase."""
    terms = tuple(each[1:-1].strip().rstrip(",.") for each in re.findall(_QUOTE, quoted))
    are_plain = "..." not in quoted and all(
        _LITERAL.fullmatch(term) and len(term) > 1 and re.search(r"\w", term) for term in terms
    )
    return terms if are_plain else ()


def _listed(listed: str, prompt: str) -> tuple[str, ...]:
    """Give the terms after a colon, if the prompt has each of them in quotation marks."""
    terms = tuple(listed.split(", "))
    are_quoted = all(re.search(f"""["'“‘]{term}["'”’]""", prompt) for term in terms)
    return terms if are_quoted else ()


def _are_words(terms: tuple[str, ...], verb: str, clause: Clause) -> bool:
    """Say whether terms are meant letter for letter, though nothing calls them words."""
    is_literal = verb.startswith("contain") or (verb.startswith("say") and clause.is_negated)
    ideas = sum(_MAY_NAME_AN_IDEA.fullmatch(term) is not None for term in terms)
    return is_literal and 2 * ideas < len(terms)
