"""Finds the secrets that are known by their own shape, such as a service's API key."""

import base64
import re
import string
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import pairwise
from pkgutil import resolve_name

SHORTEST = 16
_LONGEST = 200
"""A longer run of random characters is data, such as an image."""
_LEAST_RANDOM = 30
_LEAST_CHANGES = 0.42
"""Random text changes between capitals, small letters and digits at 0.62, and a name at 0.3."""

_RUN = re.compile(r"(?<![\w+/-])[\w+/-]{16,}+=?=?", re.ASCII)
_UNBROKEN = re.compile(r"[\w+-]{13,}", re.ASCII)
_OF_ANY_LENGTH = re.compile(r"eyJ|(?i:xox|hooks)")
"""Each of the library's tokens has an `_UNBROKEN` stretch, save for a JWT and Slack's."""
_JOINED = re.compile(r"(?:\d{6,12}:)?[\w+/-]++(?:[.~][\w+/-]++)*+=?=?", re.ASCII)
_ESCAPE = re.compile(r"\\+[nrt]")
_REST_OF_WORD = re.compile(r"[\w-]*+", re.ASCII)
# These are the services' prefixes that the library lacks.
_PREFIXED = re.compile(
    r"""(?<![^\W_])(?:
        (?: [sr]k | whsec | hf | gsk | xai | pplx | r8 | nvapi | tvly | pcsk | lsv2 | sbp | ntn
          | gh[pousr] | github_pat | gl(?:pat|rt|dt|sa|c) | pypi | dckr_pat | do[por]_v1 | rubygems
          | shp(?:at|ca|pa|ss) | lin_api | figd | sntry[su] | xapp | xox[a-z] | GOCSPX | PMAK
          | pat-(?:na|eu)\d | sq0atp | key | AGE-SECRET-KEY )[-_]
        | A[KS]IA(?=[A-Z]{16}\b)  # the library is given only words with a digit
        | AIza | dapi | ATATT | ya29\. | hv[sb]\. | dp\.(?:pt|st|sa)\.
    )(?=[\w.-]{0,80}[A-Z\d])[\w-]{16,}+(?:[.=][\w-]{8,}+)*+=*+""",
    re.VERBOSE | re.ASCII,
)
# Many services put a short name before a long random run.
_LABELLED = re.compile(
    r"""(?<![\w./-]) (?:[A-Za-z][A-Za-z\d]{1,17}[._-]){1,3}
    (?: [\da-f]{40,128} | (?![\da-f]+\b) (?=(?:[A-Za-z]*\d+[A-Za-z]){2}) [A-Za-z\d]{24,128} )
    (?![\w/-]|\.\w)""",
    re.VERBOSE | re.ASCII,
)
_NO_SECRET = re.compile(
    r"(?:call|(?:srv)?toolu(?:se)?|msg|(?:chat)?cmpl|resp|req|run|step|thread|asst|file|fc|rs|sha\d+"
    r"|pi|ch|pm|in|sub|evt|price|txn|user|org|proj|order|trace|span)[-_]|[\da-f-]+$|\D+$"
)
"""These are services' ids, digests, and words with no digit."""
_PROMPT_TAG = re.compile(r"</?[a-z]{1,12}-[\da-f]{12}>")
"""Every judge's prompt has these, and each would otherwise be searched with the library."""
_LIBRARY_DETECTORS = (
    "artifactory:ArtifactoryDetector",
    "aws:AWSKeyDetector",
    "azure_storage_key:AzureStorageKeyDetector",
    "discord:DiscordBotTokenDetector",
    "github_token:GitHubTokenDetector",
    "jwt:JwtTokenDetector",
    "mailchimp:MailchimpDetector",
    "npm:NpmDetector",
    "sendgrid:SendGridDetector",
    "slack:SlackDetector",
    "square_oauth:SquareOAuthDetector",
    "stripe:StripeDetector",
    "twilio:TwilioKeyDetector",
)

_IN_A_RUN = string.ascii_letters + string.digits + "_+/-"
_SHAPES = bytes(
    ord("x" if each in _IN_A_RUN else " " if each.isspace() else ".")
    for each in map(chr, range(256))
)
_ONLY_RUNS = bytes(code if chr(code) in _IN_A_RUN else ord(" ") for code in range(256))


def runs_in(text: str, length: int) -> list[str]:
    """List the different runs of a token's characters that are at least this long."""
    runs = set(text.encode("ascii", "replace").translate(_ONLY_RUNS).split())
    return [run.decode() for run in runs if len(run) >= length]


def words_with_a_run(text: str, length: int) -> Iterator[str]:
    """Yield the words that have this many of a token's characters in a row.

    Few words do, and `find` passes over the rest many times as fast as a pattern would.
    """
    shape, run = text.encode("ascii", "replace").translate(_SHAPES) + b" ", b"x" * length
    end = 0
    while (at := shape.find(run, end)) >= 0:
        start, end = shape.rfind(b" ", 0, at) + 1, shape.find(b" ", at)
        yield from text[start:end].split()  # at any space that is not ASCII


def tokens_in(text: str) -> Iterator[str]:
    for word in words_with_a_run(text, SHORTEST):
        if not _PROMPT_TAG.fullmatch(word):
            yield from _remembered(word)


@lru_cache(maxsize=1024)
def _remembered(word: str) -> tuple[str, ...]:
    """A word is met in its conversation, and again in the prompt that quotes it."""
    return tuple(_tokens_in_word(_ESCAPE.sub(" ", word)))


def _tokens_in_word(word: str) -> Iterator[str]:
    prefixed = [token for token in _PREFIXED.findall(word) if not _is_words(token)]
    yield from prefixed
    yield from (found[0] for found in _LABELLED.finditer(word) if not _NO_SECRET.match(found[0]))
    runs = [run for run in _RUN.findall(word) if not _NO_SECRET.match(run)]
    if not runs or ";base64," in word:
        return
    # Most words that come this far are paths, links or known tokens, which need no library.
    is_known = all(any(part in token for token in prefixed) for part in _UNBROKEN.findall(word))
    if not is_known or _OF_ANY_LENGTH.search(word):
        yield from _known_to_the_library(word)
    is_link = "://" in word
    if is_link:  # the random part of a link is an id, unless the link itself gives access
        gives_access = "hook" in word or "/bot" in word
        runs = [
            part for run in runs for part in run.split("/") if gives_access or f"={run}" in word
        ]
    for run in runs:
        if _is_random(run):  # with any other parts that dots or tildes join to it
            joined = (each for each in _JOINED.findall(word) if run in each)
            yield run if is_link else next(joined, run)
        elif "PRIVATE KEY" in (decoded_text(run[:64]) or ""):
            yield run


def _known_to_the_library(word: str) -> Iterator[str]:
    for pattern in _library_patterns():
        for found in pattern.finditer(word):
            start, end = found.span()
            if not word[start - 1 : start].isalnum() and (rest := _REST_OF_WORD.match(word, end)):
                yield word[start : rest.end()].strip("\"'=:.")


@cache
def _library_patterns() -> list[re.Pattern[str]]:
    """The library takes a fifth of a second to import, so it waits for a word that needs it."""
    detectors = (resolve_name(f"detect_secrets.plugins.{name}") for name in _LIBRARY_DETECTORS)
    # A pattern that reaches for the words around a token is left to `masking.settings`.
    patterns = (pattern for detector in detectors for pattern in detector().denylist)
    return [each for each in patterns if not re.search(r"\.[{*]", each.pattern.replace(r"\.", ""))]


def _is_words(token: str) -> bool:
    """Say whether it is a name such as key-takeaways-for-2024."""
    return all(re.fullmatch(r"[A-Z]?[a-z]{0,14}\d{0,4}", part) for part in re.split("[-_]", token))


def _is_random(run: str) -> bool:
    if not _LEAST_RANDOM <= len(run) <= _LONGEST:
        return False
    kinds = [(each.isdigit(), each.isupper()) for each in run if each.isalnum()]
    changes = sum(one != other for one, other in pairwise(kinds))
    return len(set(kinds)) == 3 and changes >= _LEAST_CHANGES * len(run) and not decoded_text(run)


def decoded_text(run: str) -> str | None:
    """Give the plain text that a run of base64 stands for, which a judge may need to check."""
    try:
        text = base64.b64decode(run + "==").decode()
    except ValueError:
        return None
    return text if "".join(text.split()).isprintable() else None
