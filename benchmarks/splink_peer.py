"""Splink on one set of names: `python splink_peer.py SHEET AUTHORITY OUT`, in its own environment.

It is used as its guide advises: blocking rules, term frequencies, `u` from random pairs and `m` by
expectation maximisation. It prints the seconds that it took once it was imported.
"""

import re
import sys
import time
import unicodedata

import pandas as pd
import splink.comparison_library as compare
from splink import DuckDBAPI, Linker, SettingsCreator, block_on


def prepared(path: str, id: str) -> pd.DataFrame:
    """A row for each name, with the words in their natural order."""
    table = pd.read_csv(path, dtype=str).rename(columns={id: "key"})
    if "variants" in table:
        table["name"] = (table["name"] + "|" + table["variants"].fillna("")).str.split("|")
        table = table.explode("name")
    words = table["name"].map(_words)
    table = table.assign(whole=words.str.join(" "), given=words.str[0], family=words.str[-1])
    return table[table["whole"] != ""].assign(unique_id=lambda rows: range(len(rows)))


def _words(name: str) -> list[str]:
    family, _, given = name.removeprefix("釋").partition(",")
    letters = unicodedata.normalize("NFKD", f"{given} {family}".lower())
    return re.findall(r"\w+", re.sub("[\u0300-\u036f]", "", letters))


def link(sheet: str, authority: str, out: str) -> None:
    ours, theirs = prepared(sheet, "query_id"), prepared(authority, "id")
    chinese = "dynasty" in ours
    names = ["whole"] if chinese else ["given", "family"]
    facts = ["dynasty"] if chinese else ["birth", "death"]
    settings = SettingsCreator(
        link_type="link_only",
        comparisons=[*map(compare.NameComparison, names), *map(compare.ExactMatch, facts)],
        blocking_rules_to_generate_predictions=[
            block_on("family"),
            block_on("substr(whole, -2)") if chinese else block_on("given", "birth"),
        ],
        additional_columns_to_retain=["key"],
    )
    columns = ["unique_id", "key", "whole", "given", "family", *facts]
    database = DuckDBAPI()
    tables = [
        database.register(table[columns], dataset_display_name=name)
        for name, table in (("a", ours), ("b", theirs))
    ]
    linker = Linker(tables, settings, log_level="ERROR")
    linker.training.estimate_probability_two_random_records_match([block_on("whole")], recall=0.8)
    linker.training.estimate_u_using_random_sampling(max_pairs=1e6)
    for rule in [block_on("whole")] if chinese else [block_on("family"), block_on(*facts)]:
        linker.training.estimate_parameters_using_expectation_maximisation(rule)
    pairs = linker.inference.predict().as_pandas_dataframe()
    best = pairs.sort_values("match_weight", ascending=False).drop_duplicates("key_l")
    best[["key_l", "key_r", "match_probability"]].to_csv(out, index=False)


if __name__ == "__main__":
    start = time.perf_counter()
    link(*sys.argv[1:])
    print(time.perf_counter() - start)
