"""Checking the calculations that a text states, such as "15 * 3.785 = 56.775".

A false alarm costs more than a miss, so anything that might be algebra, another base, part of
a longer formula or a deliberate mistake is passed over.
"""

import ast
import operator
import re
from collections.abc import Callable, Iterator
from decimal import Context, Decimal, localcontext

_LONGEST = 200
_BOUNDED = Context(prec=_LONGEST, Emax=999, Emin=-999)

_NUMBER = r"[$€£]?(?:[1-9]\d{0,2}(?:,\d{3}){1,20}|[1-9]\d{0,60}|0)(?:\.\d{1,60})?"
_OPERAND = rf"\(*[-−]?{_NUMBER}\)*"
_EXPRESSION = re.compile(rf"{_OPERAND}(?:(?: ?(?:\*\*|[-−+*×/÷^]) ?| x ){_OPERAND})+(?= *$)")
_RESULT = re.compile(rf"(?P<relation>[=≈]) *(?P<number>[-−]?{_NUMBER})(?P<percent> ?%)?")

_FORMULA_WORD = (
    r"(?:of|times|plus|minus|over|by|root|sqrt|log|ln|exp|sin|cos|tan|pi|twice|half|squared|cubed"
    r"|to|hundred|thousand|[mb]illion|trillion|dozen|percent|cents?)\b"
)
_CLEAN_START = re.compile(
    rf"""(?:^|[=≈"“`\n]|[:;,.] |(?<![\d)] )\b(?!{_FORMULA_WORD})[a-z]{{2,}} ) *$""", re.IGNORECASE
)
_CLEAN_END = re.compile(
    rf"""\ *(?:$|[\n;"”`=≈]) | [.,)](?:$|\s|\.$) | \ \([a-z]{{2}}
    | \ (?!{_FORMULA_WORD})(?:[a-z]{{2,}}|[lmgsh])\b(?!\ (?:and\ )?\d)""",
    re.IGNORECASE | re.VERBOSE,
)
_OTHER_MEANING = re.compile(
    r"\b(?:binary|octal|hex\w*|base[- ]\d+|mod|modul\w+|xor|bitwise|remainder|floor|ceil\w*"
    r"|integer division|round\w* (?:up|down)|overflow\w*|concatenat\w+|clock"
    r"|not|never|wrong\w*|false\w*|incorrect\w*|mistak\w+|errors?|rejects?|avoids?|corrects)\b"
    r"|n['’]t\b",
    re.IGNORECASE,
)
_RANGE_OR_DATE = re.compile(r"[\d.,$]+(?:-[\d.,$]+)+|\d+/\d+/\d+")

_AS_PYTHON = str.maketrans(
    {"×": "*", "x": "*", "÷": "/", "−": "-", "^": "**", **dict.fromkeys("$€£,")}
)
_OPERATIONS: dict[type[ast.operator], Callable[[Decimal, Decimal], Decimal]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
}


def miscalculations(text: str) -> Iterator[str]:
    """Yield a sentence for each stated calculation that does not hold."""
    results = list(_RESULT.finditer(text))
    if not results or _OTHER_MEANING.search(text):
        return
    for result in results:
        expression = _expression_before(text, result.start())
        if expression is None or not _CLEAN_END.match(text, result.end()):
            continue
        value = _value_of(expression)
        if value is None:
            continue
        stated = Decimal(result["number"].translate(_AS_PYTHON))
        readings = (value, value * 100) if result["percent"] else (value,)
        if not any(_holds(reading, result["relation"], stated) for reading in readings):
            places = max(0, -int(stated.as_tuple().exponent)) + 2
            actual = f"{readings[-1]:,.{places}f}".rstrip("0").rstrip(".")
            unit = result["percent"] or ""
            yield f"{expression} is {actual}{unit}, not {result['number']}{unit}."


def _expression_before(text: str, end: int) -> str | None:
    """Find the calculation that ends at `end`, if it is certain where it starts."""
    window_start = max(0, end - _LONGEST)
    found = _EXPRESSION.search(text, window_start, end)
    if not found or _RANGE_OR_DATE.fullmatch(found[0]):
        return None
    if not _CLEAN_START.search(text, max(0, found.start() - 40), found.start()):
        return None
    in_brackets = found[0].count("(") > found[0].count(")")
    return found[0].removeprefix("(") if in_brackets else found[0]


def _value_of(expression: str) -> Decimal | None:
    source = expression.translate(_AS_PYTHON)

    def evaluate(node: ast.expr) -> Decimal:
        match node:
            case ast.Constant():
                return Decimal(source[node.col_offset : node.end_col_offset])
            case ast.UnaryOp(ast.USub(), operand):
                return -evaluate(operand)
            case ast.BinOp(left, operation, right) if type(operation) in _OPERATIONS:
                return _OPERATIONS[type(operation)](evaluate(left), evaluate(right))
        raise SyntaxError(expression)

    try:
        with localcontext(_BOUNDED):
            value = evaluate(ast.parse(source, mode="eval").body)
    except (SyntaxError, ArithmeticError):
        return None
    return value if value.is_finite() else None


def _holds(value: Decimal, relation: str, stated: Decimal) -> bool:
    """`=` must round to the digits given. `≈` may be off by one in the last significant one."""
    if relation == "=":
        return abs(value - stated) <= _last_place(stated) / 2
    is_whole = _last_place(stated) == 1
    return abs(value - stated) < _last_place(stated.normalize() if is_whole else stated)


def _last_place(number: Decimal) -> Decimal:
    return Decimal(1).scaleb(int(number.as_tuple().exponent))
