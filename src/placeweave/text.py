"""Folding text, so that spellings which a reader takes for the same compare equal."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache

HAN = "\u3007\u3400-\u4dbf\u4e00-\u9fff\U00020000-\U000323af"
"""Chinese characters, as the inside of a regular expression's character class."""

_HAN = re.compile(f"[{HAN}]")
# Accents, Hebrew and Arabic vowel points, and characters that do not show. The marks of Indic
# scripts and of kana are left, since they tell words apart.
_UNSEEN = re.compile(
    "[\u0300-\u036f\u1ab0-\u1aff\u1dc0-\u1dff\ufe20-\ufe2f\u0591-\u05bd\u05c1\u05c2\u0640"
    "\u064b-\u065f\u00ad\u200b-\u200f\u202a-\u202e\u2060\ufeff\ufe00-\ufe0f\U000e0100-\U000e01ef]"
)
# Letters and signs that Unicode does not decompose.
_PLAIN = str.maketrans(
    {"æ": "ae", "œ": "oe", "þ": "th", "ð": "d", "đ": "d", "ħ": "h", "ı": "i", "ł": "l", "ø": "o"}
    | dict.fromkeys("‘’ʻʼʹʾʿ′`", "'")
    | dict.fromkeys("‐‑‒–—−", "-")
)
# Older and variant forms that are common in names, and that OpenCC leaves alone.
_VARIANT_PAIRS = (
    "淸清 靑青 髙高 﨑崎 甯宁 寗宁 濬浚 喆哲 堃坤 煕熙 呉吴 叡睿 盦庵 窓窗 甦苏 畧略 敎教 "
    "硏研 尙尚 鄕乡 愼慎 顚颠 寳宝 𠮷吉 㝎定 邨村 徧遍 玅妙 嵓岩 巗岩 巌岩 峩峨 竒奇 隂阴 "
    "畵画 槩概 槪概 緖绪 鑒鉴 戸户 倶俱 兪俞 冐冒 姸妍 娯娱 悅悦 曽曾 皐皋 臯皋 秊年 "
    "竜龙 翺翱 舘馆 荘庄 蔵藏 賔宾 邉边 隠隐 頴颖 飮饮 鬪斗 麄粗 锺钟 浄净 渓溪 逈迥 恵惠 "
    "廸迪 晳皙 烱炯 詧察 喦岩 濵滨 埜野 朞期 歗啸 凴凭 蘐萱 蕚萼 虗虚 皷鼓"
)
_VARIANTS = {pair[0]: pair[1] for pair in _VARIANT_PAIRS.split()}


def fold(text: str) -> str:
    """The text without case, accents or width, and in simplified Chinese characters.

    Each character folds alike wherever it stands, so a part of a text folds to a part of the
    folded text. The result is a key to compare, and is not meant to be shown.
    """
    if text.isascii():
        return text.lower().replace("`", "'")
    return unicodedata.normalize("NFC", text).translate(_FOLDED)


def has_han(text: str) -> bool:
    """Whether the text holds a Chinese character."""
    return not text.isascii() and _HAN.search(text) is not None


class _Folded(dict[int, str]):
    """A table for `str.translate` that works each character out when it is first met."""

    def __missing__(self, code: int) -> str:
        parts = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", chr(code)).casefold())
        plain = unicodedata.normalize("NFC", _UNSEEN.sub("", parts)).translate(_PLAIN)
        self[code] = folded = _HAN.sub(lambda found: _simplified(found[0]), plain)
        return folded


_FOLDED = _Folded()


def _simplified(character: str) -> str:
    # Some Japanese short forms are Chinese characters with another meaning, such as 芸 and 弁.
    chinese = character.encode("gb2312", "ignore") or character.encode("big5", "ignore")
    traditional = character if chinese else _converter("jp2t")(character)
    simpler = _VARIANTS.get(character) or _converter("t2s")(traditional)
    return character if simpler == character else _simplified(simpler)


@cache
def _converter(configuration: str) -> Callable[[str], str]:
    from opencc import OpenCC

    convert: Callable[[str], str] = OpenCC(configuration).convert
    return convert


def counted(number: int, noun: str) -> str:
    """`1 row` or `1,200 rows`."""
    return f"{number:,} {noun}{'s' * (number != 1)}"


def printable(text: str) -> str:
    """With spaces for control characters, which a terminal would take for commands."""
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)
