#!/usr/bin/env python3
"""Checks the manual's links, that its snippets are tested, and that its tables name real items.

.ci/check_docs.py RUSTDOC_FOLDER
"""

import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

# What the tables name that rustdoc does not list: Rust's own, the ported libraries', the
# reader's own names, the re-exported crates, and tracing's fields.
FOREIGN_NAMES = """
    std bytemuck derive if i32 i64 u32 String Vec as_bytes find_map is_lt is_some leading_zeros ok product
    saturating_add saturating_sub re im
    ArgMinMax apply fast_ generate hadd half_ native_ none philox4x32 rsqrt substr
    asm determinant mirrored multiprocessing op sums test
    cuda opencl
    compiled drafted foreseen groups k kernel lanes percent plan progress ran took wait way
"""
FOREIGN = set(FOREIGN_NAMES.split())


def prose(page: Path) -> str:
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.DOTALL | re.MULTILINE)


def anchors(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)", prose(page), flags=re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(page: Path) -> Iterator[str]:
    for link in re.findall(r"\]\(([^)]+)\)", re.sub(r"`[^`\n]*`", "", prose(page))):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if "://" not in link and not (target.exists() and (not anchor or anchor in anchors(target))):
            yield f"the link {link} leads nowhere"


def public_items(rustdoc: Path) -> dict[str, set[str]]:
    """The name of each item, with the names of its members."""
    items: dict[str, set[str]] = defaultdict(set)
    member = r'id="(?:method|tymethod|variant|structfield|associatedconstant|associatedtype)\.(\w+)'
    for page in rustdoc.glob("warpline*/**/*.*.html"):
        name = page.name.split(".")[1]
        items[name].update(re.findall(member, page.read_text()))
        items[page.parent.name].add(name)
        items[page.parent.parent.name].add(page.parent.name)
    return items


def unknown_names(page: Path, items: dict[str, set[str]], known: set[str]) -> Iterator[str]:
    """Looks at each table's columns after the first, which has the other library's names.

    A link's text is a program's name, and is left out.
    """
    for row in re.findall(r"^\|.*?(?<!\\)\|(.*)", prose(page), flags=re.MULTILINE):
        for code in re.findall(r"`([^`]+)`", re.sub(r"\[`\w+`\]\(", "", row)):
            for owner, name in re.findall(r"\b(\w+)::(?=(\w+))", code):
                if owner in items and name not in items[owner] | FOREIGN:
                    yield f"{owner} has no {name}"
            for name in re.findall(r"\b[a-z]\w+(?=\()|^[A-Za-z]\w+$|\b[A-Z][a-z]\w+(?=::|<)", code):
                if name not in known and not name.startswith(("_", "WARPLINE_")):
                    yield f"nothing is called {name}"


def main() -> None:
    listed = subprocess.check_output(["git", "ls-files", "*.md"], cwd=ROOT, text=True)
    tested = re.findall(r'"(.*\.md)"', (ROOT / "docs/snippets.rs").read_text())
    tested_pages = {(ROOT / "docs" / path).resolve() for path in tested}
    items = public_items(Path(sys.argv[1]))
    device_language = re.findall(r"`(\w+)`", prose(ROOT / "docs/device-language.md"))
    known = FOREIGN.union(items, *items.values(), device_language)

    problems = []
    for name in listed.splitlines():
        page = ROOT / name
        found = list(broken_links(page))
        library = page.parent / "src/lib.rs"
        tests_itself = library.exists() and 'include_str!("../README.md")' in library.read_text()
        if "```rust" in page.read_text() and page not in tested_pages and not tests_itself:
            found.append("docs/snippets.rs does not list it")
        if page.parent.name == "porting" or page.name == "guide.md":
            found += unknown_names(page, items, known)
        problems += [f"{name}: {problem}" for problem in dict.fromkeys(found)]
    sys.exit("\n".join(problems) or 0)


if __name__ == "__main__":
    main()
