"""Count the single tests in ctest's JUnit files, whose suites print TAP."""

import re
import sys
from collections import Counter
from collections.abc import Iterator
from xml.etree import ElementTree

RESULT = re.compile(r"^(not )?ok \d+ (?:- )?(.*)$", re.MULTILINE)
SKIP = re.compile(r"# skip\b", re.IGNORECASE)


def outcomes(suite: ElementTree.Element) -> Iterator[tuple[str, str]]:
    """Yield (outcome, name) for each test of a suite."""
    seen = set()
    for failed, name in RESULT.findall(suite.findtext("system-out") or ""):
        outcome = "skipped" if SKIP.search(name) else "failed" if failed else "passed"
        seen.add(outcome)
        yield outcome, name
    if suite.get("status") != "run" and "failed" not in seen:
        yield "failed", "crashed, timed out or could not start"
    elif not seen:
        yield "passed", "a program that is one test"


def main(paths: list[str]) -> int:
    counts: Counter[str] = Counter()
    for path in paths:
        for suite in ElementTree.parse(path).iter("testcase"):
            for outcome, name in outcomes(suite):
                counts[outcome] += 1
                if outcome != "passed":
                    print(f"{outcome}: {suite.get('name')}: {name}")
    print(f"{counts['passed']} passed, {counts['failed']} failed, {counts['skipped']} skipped")
    return 1 if counts["failed"] or not counts["passed"] else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
