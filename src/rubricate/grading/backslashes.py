r"""Doubles the backslashes that a model left single in its JSON.

`\frac`, `\times` and `C:\new` are valid JSON, but for a form feed, a tab and a line break.
"""

import re

_CONTROLS = {"b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t"}
_REACH = 12
"""This many characters on each side of an escape are looked for in the source."""
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_PLAIN = re.compile(r'[^\\"]*')
_WORD = re.compile(r"[a-z]+\b")

# A line of code may begin with what is left of a short name, as "\n" and "u = 1" do. A line break
# or a tab seldom follows a space or an operator, where a formula has its commands.
_LATEX = r"""
      b | f[a-zA-Z]
    | (?:text|tag|ref|rule)(?=\{)
    | (?: n(?:eq|eg|abla|otin|onumber|ewline|ewcommand|oindent|mid|leq|geq|cong|exists|parallel)
        | r(?:ho|ight\w*arrows?|ightleftharpoons|angle|ceil|floor|brace|[vV]ert|enewcommand)
        | t(?:imes|heta|frac|ilde|riangle\w*|herefore|ext(?:bf|it|tt|rm|sf|sc|color|style))
      )(?![a-zA-Z])
    | right(?=[)\]|.\\])
    | (?<=[ $=^_]\\) (?:ne|nu|not|rm|tau|tanh?|to|top) (?![a-zA-Z.])
"""
# "Option C:\nYes" is no path, so one needs a folder that is no escape, or a file's extension.
_PATH = r"""
    \b[A-Z]:(?=\\)
    (?= (?:\\[\w.$-]++){0,20}? \\(?:[^\Wbfnrtu]|u(?![0-9a-fA-F]{4})|[\w-]++\.[a-z]{2,4}\b) )
    (?:\\(?:Program\ Files(?:\ \(x86\))?|[\w.$-]++))++
"""
_PLAINLY_LITERAL = re.compile(rf"(?P<literal>{_PATH}|\\(?:{_LATEX}))|\\.", re.VERBOSE | re.DOTALL)


def doubled_if_plain(reply: str) -> str:
    """Double each backslash that can only belong to a LaTeX command or a Windows path."""
    return _PLAINLY_LITERAL.sub(
        lambda found: found[0].replace("\\", r"\\") if found["literal"] else found[0], reply
    )


def doubled_as_in(source: str, reply: str) -> str:
    """Settle each escape that the reply quotes from `source`, which is what the model was shown."""

    def settled(escape: re.Match[str]) -> str:
        if not (control := _CONTROLS.get(escape[1])):
            return escape[0]
        start, end = escape.span()
        before = re.split(r'\\.|"', reply[max(0, start - _REACH) : start])[-1]
        after = _PLAIN.findall(reply, end, end + _REACH)[0]
        surroundings = [(before, after)] if before or after else []
        surroundings += [("", word[0])] if (word := _WORD.match(reply, end)) else []
        for left, right in surroundings:
            if left + control + right in source:
                return rf"\u{ord(control):04x}"  # which `doubled_if_plain` leaves alone
            if left + escape[0] + right in source:
                return "\\" + escape[0]
        return escape[0]

    return _ESCAPE.sub(settled, reply)
