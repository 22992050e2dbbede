import re
from base64 import b64decode
from xml.etree import ElementTree

import numpy as np

from placeweave.reports import Report

MARKUP = '<script src="//example.org/x">"'


def test_text_stays_text_in_every_block(tmp_path):
    report = Report(MARKUP, MARKUP)
    report.heading(MARKUP)
    report.prose(MARKUP)
    report.warning(MARKUP)
    report.facts({MARKUP: MARKUP})
    report.table([MARKUP], [[MARKUP]], caption=MARKUP)
    with report.plot(MARKUP) as (axes,):
        axes.plot([1, 2])
    report.write(tmp_path / "report.html")

    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "<script" not in page
    assert page.count("&lt;script") == 14
    assert all(link.startswith(("data:", "#")) for link in re.findall('(?:src|href)="(.*?)"', page))


def test_numbers_are_rounded_and_gaps_are_dashes():
    report = Report("Scores")
    report.table(list("abcde"), [[np.int64(12345), np.float32(0.12345), None, np.nan, 2.5e6]])
    cells = re.findall("<td.*?>(.*?)</td>", report.html())
    assert cells == ["12,345", "0.123", "–", "–", "2,500,000"]


def test_plot_labels_keep_dollars_and_any_script(recwarn):
    label = "$ per m² in $2019, 外滩 <b>"
    report = Report("Prices")
    with report.plot("Prices") as (axes,):
        axes.set_title(label)
    picture = b64decode(re.search('base64,(.*?)"', report.html())[1])
    assert label in ElementTree.fromstring(picture).itertext()
    assert not recwarn.list
