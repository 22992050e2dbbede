"""Dates as historians write them, read into EDTF and year bounds."""

from placeweave.dates.chronology import Period, dynasties
from placeweave.dates.columns import Column, parse_column
from placeweave.dates.conventions import Hyphen, Order
from placeweave.dates.date import Date, DateError
from placeweave.dates.phrases import parse

__all__ = [
    "Column",
    "Date",
    "DateError",
    "Hyphen",
    "Order",
    "Period",
    "dynasties",
    "parse",
    "parse_column",
]
