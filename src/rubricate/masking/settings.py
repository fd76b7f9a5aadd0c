"""Finds the secrets that are known by what stands beside them, such as a password's name."""

import re
import string
from collections.abc import Iterator

from rubricate.core.text import Span
from rubricate.masking.tokens import decoded_text, words_with_a_run

_CUES = ("pass", "pw", "secret", "token", "key", "auth", "credential", "sig", "sess", "psk")
# JSON inside a JSON string, as in a tool's result, has its quotes and line ends escaped.
_QUOTE = r"""\\{0,3}["'`]"""
_BARE = r"""(?:[^\s"'`\\<]|\\(?![nrt"'\\]))"""
_VALUE = rf"""(?:
    [bfr]?(?P<quote>{_QUOTE}) (?P<quoted>(?:(?!(?P=quote))(?:\\\\|\\?[^\n])){{1,2000}}+) (?P=quote)
    | (?P<bare>{_BARE}{{1,2000}}+) )"""
_SETTING = re.compile(
    rf"""(?P<name> pass(?:word|wd|phrase|code)? | pwd? | secret | token | key | auth | credentials?
            | sig(?:nature)? | session(?:_?id)? | sessid | psk )
        (?:[_-]?(?:base|value|prod|live|dev|test|\d{{1,2}}))? (?:{_QUOTE})? \]?
        (?P<joint> (?::[ ]?(?:str|string))? [ \t]*+ (?:=>|:=|[:=]) (?:\*\*)? [ \t]*+
            | >(?=[^<\n]{{1,200}}</)
            | (?: (?<=["']),[ ]? | \( ) (?={_QUOTE})
            | (?:,|\\n)?\s{{1,40}}(?:{_QUOTE})?value(?:{_QUOTE})?[:=][ ]?
            | [ ]value= | [ ](?:is|was|to):?[ ](?:\*\*)? | [ \t]++ )
        (?={_VALUE})""",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
_IN_A_NAME = string.ascii_letters + string.digits + "_.-"
_LINE_START = re.compile(r"(?:\A|\n|\\n)[\s\d:|+>→*#-]*\Z")
_LINE_END = re.compile(r"""[ \t]*(?:\Z|\n|\r|\\[nr]|\#|\\?")""")
_PASSWORD = re.compile(
    r"pass(?:word|wd|phrase|code)|(?:[_.-]|db|require|store|key)pass$|pwd$|(?:^|_)pw$|psk$"
)
_CREDENTIAL = re.compile(
    r"(?:api|access|secret|private|client|account|app|master|signing|encryption|license|"
    r"subscription)[_.-]?key$|.secret$|(?<!page)(?<!page_)(?<!next)(?<!next_)token$"
)
_STAND_IN = re.compile(
    r"""\$[({]|\$[A-Za-z_]+$|[{<\[(%*]|[\W_]+$|x{3,}$|.*(?:your[-_ ]|\.\.\.|…)
    |(?:none|null|nil|true|false|yes|no|str|string|bytes|int|any|text|optional|required|redacted
      |password|passwd|pass|pwd|secret|token|(?:api[-_]?)?key|undefined
      |options?|flags?|arguments?|and|or|to|is|(?-i:[A-Z]+(?:_[A-Z]+)+))$""",
    re.VERBOSE | re.IGNORECASE,
)
_CODE = re.compile(r"[A-Za-z_][\w.]*(?:[(\[].*)|[A-Za-z_]+\d{0,3}(?:(?:[._]|->)[A-Za-z_]+\d{0,3})+")
_TYPE = re.compile(r"(?:[A-Z][a-z]+)*(?:Str|String|Token|Key|Password|Secret)")

_USER_AND_PASSWORD = (
    r"""(?i)(?:login|auth)=?\(\s*(?:\w+|\\?["'][^"'\n]*["']), ?\\?["']([^"'\n\\]{4,})"""
)
_LONG_RUN = re.compile(r"[A-Za-z\d]{24}")
_AFTER_A_CUE = re.compile(
    r"(?i:\b|_)(?i:key|token|secret|log ?in|licen[cs]e|credentials?)\b[^\n\d]{1,30}?(?<![\w/-])"
    r"((?=[\w-]*\d)(?:[A-Za-z]{2,8}[_-]){0,2}[A-Za-z\d]{24,200})(?![\w/-])",
    re.ASCII,
)
_ELSEWHERE = {
    "://": r"://[^\s:/@]{0,64}:([^\s/\"']{1,128})@[\w\[]",
    "@": r"://((?=[A-Za-z]*\d)[A-Za-z\d]{20,200})@",
    **dict.fromkeys(("login(", "auth=(", "auth("), _USER_AND_PASSWORD),
    "default": r'(?:password|secret|token|key)" \{[^}]{0,200}?default *= *"([^"\n]{6,200})"',
    "appid=": r"[?&]appid=([\da-f]{32})\b",
    "bearer ": r"(?i)\bBearer ((?=[\w.~+/-]{0,80}\d)[\w.~+/-]{8,}=*|[\w.~+/-]{24,})",
    "authorization": r"""(?i)authorization[\\"']*[:=,] ?[\\"']*(?:\w+ )?"""
    r"((?=[\w.~+/:-]{0,80}\d)[\w.~+/:-]{16,}=*)",
    "cookie": r"(?i)cookie[\\\"']*: ?[\\\"']*(?:[^\s;]{1,200}; ){0,20}?[\w.-]+=([\w.%+/-]{16,}=*)",
    "curl": r"""\s(?:-u|--user)[ =][\\"']*[\w.@+-]+:([^\s"'\\]{4,})""",
    "mysql": r"""mysql[^\n]{0,200}? -p[\\"']*([^\s"'\\]{4,})""",
    "sshpass": r"""sshpass -p ?[\\"']*([^\s"'\\]{4,})""",
    "redis-cli": r"""redis-cli[^\n]{0,200}? -a [\\"']*([^\s"'\\]{4,})""",
    " -p ": r" (?:login|-u|--user(?:name)?) (?:[^\n]{0,200}? )?"
    r"""-p (?![\d:]+\s)[\\"']*([^\s"'\\]{4,})""",
    " pass:": r"""-pass\w* pass:([^\s"'\\]{4,})""",
    "identified ": r"(?i)IDENTIFIED (?:WITH \w+ )?BY '([^'\n]{4,128})'",
    "private key": r"BEGIN [A-Z\d ]{0,24}PRIVATE KEY[A-Z ]{0,8}-+(?:\s|\\n)*"
    r"([^`]{16,12000}?)(?:\s|\\n)*(?:-+END|`|\Z)",
}
"""Each pattern is tried only on a text that holds its cue, and its group is the secret."""
_BASIC = re.compile(r"\bBasic ([A-Za-z\d+/]{8,}=*)")


def settings_in(text: str) -> Iterator[Span]:
    lowered = text.lower()
    yield from filter(None, (_secret_in(text, found) for found in _settings(text, lowered)))
    if any(map(_LONG_RUN.search, words_with_a_run(text, 24))):
        yield from (each.span(1) for each in _AFTER_A_CUE.finditer(text))
    for cue, pattern in _ELSEWHERE.items():
        if cue in lowered:
            found = re.finditer(pattern, text)
            yield from (each.span(1) for each in found if not _STAND_IN.match(each[1]))
    if "Basic " in text:
        found = _BASIC.finditer(text)
        yield from (each.span(1) for each in found if ":" in (decoded_text(each[1]) or ""))


def _settings(text: str, lowered: str) -> Iterator[re.Match[str]]:
    """Try the pattern only where a cue stands, which is ten times as fast as searching with it."""
    if len(lowered) != len(text):  # a few capitals, such as İ, become two characters
        yield from _SETTING.finditer(text)
        return
    for cue in _CUES:
        at = lowered.find(cue)
        while at >= 0:
            if found := _SETTING.match(text, at):
                yield found
            at = lowered.find(cue, at + 1)


def _secret_in(text: str, found: re.Match[str]) -> Span | None:
    before = text[max(0, found.start() - 80) : found.start()]
    lead = before.rstrip(_IN_A_NAME)
    prefix = before[len(lead) :]
    if lead.endswith("\\") and prefix.startswith(("n", "t")):
        lead, prefix = f"{lead[:-1]}\n", prefix[1:]
    name, joint = prefix + found["name"], found["joint"]
    is_quoted = found["quoted"] is not None
    start = found.start("quoted" if is_quoted else "bare")
    is_variable = name.isupper() and joint == "="
    value = found["quoted"] or _trimmed(found["bare"], lead, is_variable=is_variable)
    end = start + len(value)
    if not value or _STAND_IN.match(value) or value.lower() == name.lower():
        return None
    ends_line = bool(_LINE_END.match(text, end))
    is_whole_line = ends_line and bool(_LINE_START.search(lead))
    if joint.isspace():
        is_literal = name.startswith("-") and not value.startswith("-") and not value.isupper()
        is_literal = is_literal or (is_quoted and name.isupper())
    elif is_quoted:
        is_argument = joint.startswith((",", "("))
        is_literal = not is_argument or name.isupper() or name.startswith("set")
    elif _CODE.fullmatch(value) and not is_variable:
        return None
    else:
        may_follow_words = ends_line and "password" in name.lower().replace("phrase", "word")
        is_key_and_value = joint.strip(" *") == ":" and not _TYPE.fullmatch(value)
        is_key_and_value = is_key_and_value and (is_whole_line or may_follow_words)
        is_property = is_whole_line and joint == "=" and not lead.endswith("  ")
        is_listed = joint == "=" and (lead.endswith((";", "?", "&", "-D")) or name[0] == "-")
        is_literal = is_variable or is_key_and_value or is_property or is_listed or joint == ">"
    return (start, end) if _is_secret(name, value, is_literal=is_literal) else None


def _trimmed(bare: str, lead: str, *, is_variable: bool) -> str:
    """Take off what follows a value without a space: the next setting, or a closing mark."""
    value = re.split(r"[&;][\w. -]+=|;$", bare)[0]
    if lead.endswith(("?", "&")):
        value = re.split(r"[&#)]", value)[0]
    return value if is_variable else value.rstrip(".,:;)]}*")


def _is_secret(name: str, value: str, *, is_literal: bool) -> bool:
    """The less that a name says, the more the value must look like a secret.

    `is_literal` says that the place can hold only a value, and no code or prose.
    """
    lowered = name.lower().lstrip("-")
    has_digits = bool(re.search(r"\d", value) and re.search(r"[A-Za-z]", value))
    is_one_word = value.isascii() and not re.search(r"\s|://|^[/~.]", value)
    if _PASSWORD.search(lowered):
        if is_literal:
            is_sentence = " " in value and value[0].isupper() and "phrase" not in lowered
            return not is_sentence and not (lowered == "pwd" and value.startswith("/"))
        has_marks = bool(re.search(r"\w[!@#$%^&*]+\w", value))
        return is_one_word and len(value) >= 6 and (has_digits or has_marks)
    if not is_one_word:
        return False
    if _CREDENTIAL.search(lowered) and (lowered != "token" or name.isupper()):
        return len(value) >= 6 and (is_literal or (has_digits and len(value) >= 10))
    if lowered in ("secret", "token", "pass"):
        return has_digits and len(value) >= (8 if is_literal else 12)
    is_named = is_literal or name != name.lower() or lowered in ("key", "sig", "auth")
    is_dense = bool(re.search(r"(?=[A-Za-z]*\d)[A-Za-z\d]{12}", value))
    is_id = lowered.startswith("session") and value.count("-") == 4
    return is_named and has_digits and is_dense and not is_id and len(value) >= 20
