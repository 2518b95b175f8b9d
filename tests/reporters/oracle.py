"""oracle.py RESULTS.json FORMAT...: each file FORMAT holds the tables as tabulate lays them out.

The cells must need no escaping but that of "|", which tabulate lacks.
"""

import json
import sys
from pathlib import Path

import tabulate

BAR = {"pipe": r"\|", "github": r"\|", "jira": r"\|", "rst": r"\|", "orgtbl": r"\vert{}", "mediawiki": "&#124;"}


def cell(value, name):
    text = "" if value is None else str(value)
    if name == "jira":
        text = text.replace("[", r"\[").replace("]", r"\]")
    return text.replace("|", BAR.get(name, "|"))


def lay_out(table, name):
    return tabulate.tabulate(
        [[cell(value, name) for value in row] for row in table["rows"]],
        [cell(column["title"], name) for column in table["columns"]],
        name,
        colalign=[column["align"] for column in table["columns"]],
        disable_numparse=True,
    )


assert tabulate.__version__ == "0.8.9" and tabulate.WIDE_CHARS_MODE
results = json.loads(Path(sys.argv[1]).read_text("utf-8"))
assert results["tables"]
for name in sys.argv[2:]:
    printed = Path(name).read_text("utf-8")
    tables = [results["data"]] if name == "tsv" and results["view"] != "classic" else results["tables"]
    for table in tables:
        expected = lay_out(table, name) + "\n"
        alone = name == "tsv" or results["view"] == "classic"
        if printed != expected if alone else "\n" + expected not in printed:
            sys.exit(f"{name}: expected\n{expected}in\n{printed}")
