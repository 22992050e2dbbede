"""The lexical forms of XML Schema's datatypes, as regular expressions under their local names."""

INTEGERS: dict[str, tuple[int | None, int | None]] = {
    "integer": (None, None),
    "nonNegativeInteger": (0, None),
    "positiveInteger": (1, None),
    "nonPositiveInteger": (None, 0),
    "negativeInteger": (None, -1),
}
"""The least and the greatest value of each kind of integer."""
for _name, _bits in {"byte": 8, "short": 16, "int": 32, "long": 64}.items():
    INTEGERS[_name] = (-(2 ** (_bits - 1)), 2 ** (_bits - 1) - 1)
    INTEGERS[f"unsigned{_name.title()}"] = (0, 2**_bits - 1)

_DECIMAL = r"[+-]?(\d+(\.\d*)?|\.\d+)"
_FLOAT = rf"{_DECIMAL}([eE][+-]?\d+)?|[+-]?INF|NaN"
_YEAR = r"-?([1-9]\d*)?\d{4}"
_LEAP_YEAR = r"-?([1-9]\d*)?(\d\d(0[48]|[2468][048]|[13579][26])|([02468][048]|[13579][26])00)"
_MONTH = r"(0[1-9]|1[0-2])"
_DAY = rf"({_MONTH}-(0[1-9]|1\d|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)"
_DATE = rf"({_YEAR}-{_DAY}|{_LEAP_YEAR}-02-29)"
_TIME = r"(([01]\d|2[0-3]):[0-5]\d:[0-5]\d(\.\d+)?|24:00:00(\.0+)?)"
_ZONE = r"(Z|[+-]((0\d|1[0-3]):[0-5]\d|14:00))"
_HOURS = r"T(\d+H(\d+M)?(\d+(\.\d+)?S)?|\d+M(\d+(\.\d+)?S)?|\d+(\.\d+)?S)"
_MONTHS, _DAYS = r"(\d+Y(\d+M)?|\d+M)", rf"(\d+D({_HOURS})?|{_HOURS})"
MOMENTS = {
    "dateTime": rf"{_DATE}T{_TIME}{_ZONE}?",
    "dateTimeStamp": rf"{_DATE}T{_TIME}{_ZONE}",
    "date": rf"{_DATE}{_ZONE}?",
    "gYearMonth": rf"{_YEAR}-{_MONTH}{_ZONE}?",
    "gYear": rf"{_YEAR}{_ZONE}?",
}
NUMBERS = dict.fromkeys(INTEGERS, r"[+-]?\d+") | {
    "decimal": _DECIMAL,
    "float": _FLOAT,
    "double": _FLOAT,
}
_PATTERNS = {
    **NUMBERS,
    **MOMENTS,
    "boolean": "true|false|0|1",
    "time": rf"{_TIME}{_ZONE}?",
    "gMonth": rf"--{_MONTH}{_ZONE}?",
    "gMonthDay": rf"--({_DAY}|02-29){_ZONE}?",
    "gDay": rf"---(0[1-9]|[12]\d|3[01]){_ZONE}?",
    "duration": rf"-?P({_MONTHS}{_DAYS}?|{_DAYS})",
    "yearMonthDuration": rf"-?P{_MONTHS}",
    "dayTimeDuration": rf"-?P{_DAYS}",
    "hexBinary": "([0-9a-fA-F]{2})*",
    "base64Binary": "(([A-Za-z0-9+/] ?){4})*(([A-Za-z0-9+/] ?){2}(= ?=|[A-Za-z0-9+/] ?=))?",
    "language": "[a-zA-Z]{1,8}(-[a-zA-Z0-9]{1,8})*",
}
# Polars takes the digits of every script for \d.
FORMS = {name: pattern.replace(r"\d", "[0-9]") for name, pattern in _PATTERNS.items()}
