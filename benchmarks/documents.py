"""How well `lint` reads other people's notes, with no table.

    python benchmarks/documents.py FOLDER [--list]

documents.toml names each repository with its commit. Check each out as FOLDER/OWNER/NAME. The documents stay
outside this project, so a label or a planted edit gives only a line and a few characters. `--list` prints every
displayed link, for labelling.
"""

import sys
import tomllib
from collections import Counter
from contextlib import chdir
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryDirectory
from time import perf_counter

from claims import lint

DOCUMENTS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))["document"]
COLUMNS = ("links", "read", "with atoms", "steps", "followed", "refuted", "false refuted", "suspect", "false suspect")
COLUMNS += ("planted", "caught", "seconds")


def links(path, first, last):
    """The table only selects the lines."""
    with TemporaryDirectory() as folder, chdir(folder):
        Path("lines.toml").write_text(f"lines = [{first}, {last}]\ninputs = ['{path.parent}']", "utf-8")
        return [link for link in lint(path, "lines.toml").links if Path(link.file).name == path.name]


def alarms_after(path, line, old, new):
    """The lines with an alarm around an edit. A chain may first break a line or two later."""
    rows = path.read_text("utf-8").split("\n")
    assert old in rows[line - 1], f"{path}:{line} does not hold {old}"
    rows[line - 1] = new.join(rows[line - 1].rsplit(old, 1))
    with NamedTemporaryFile("w", suffix=path.suffix, dir=path.parent, encoding="utf-8") as edited:
        edited.write("\n".join(rows))
        edited.flush()
        return {link.line for link in links(Path(edited.name), max(line - 12, 1), line + 2) if link.is_alarm}


def measured(folder, document, is_listed):
    path, started = (folder / document["repository"] / document["path"]).resolve(), perf_counter()
    found = links(path, *document["lines"])
    seconds, shown = round(perf_counter() - started), [link for link in found if not link.inline]
    for link in (link for link in found if is_listed and (link.is_alarm or not link.inline)):
        print(link.line, link.status, link.source, link.formula or link.role or link.reason, sep=" | ")
    read = [link for link in shown if link.status != "unread"]
    counts = Counter(links=len(shown), read=len(read), seconds=seconds)
    counts["with atoms"] = sum(bool(link.atoms) for link in read)
    counts["steps"] = sum(link.role is None for link in read)
    counts["followed"] = sum(link.status in ("proved", "conditional") for link in read)
    for link in (link for link in found if link.is_alarm):
        counts[link.status] += 1
        counts[f"false {link.status}"] += link.line not in document.get("slips", ())
    before = {link.line for link in found if link.is_alarm}
    for line, old, new in document.get("planted", ()):
        counts["planted"] += 1
        counts["caught"] += any(at >= line - 1 for at in alarms_after(path, line, old, new) - before)
    return counts


def main(folder, *options):
    print(f"| Document | {' | '.join(COLUMNS)} |\n|---|{'---|' * len(COLUMNS)}")
    total = Counter()
    for document in DOCUMENTS:
        counts = measured(Path(folder), document, "--list" in options)
        total.update(counts)
        print(f"| {document['repository']} | {' | '.join(str(counts[key]) for key in COLUMNS)} |", flush=True)
    print(f"| **All** | {' | '.join(str(total[key]) for key in COLUMNS)} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
