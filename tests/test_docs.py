import re
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = {page.name: page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
TEXTS = {name: page.read_text(encoding="utf-8") for name, page in PAGES.items()}


def run_examples(page, blocks, people):
    """Run one page's blocks in turn, in a working folder that gets the pictures they name."""
    for person, paths in enumerate(list(people.values())[:8], 1):
        Path(f"faces/s{person}").mkdir(parents=True)
        for number, path in enumerate(paths[:5], 1):
            shutil.copy(path, f"faces/s{person}/{number}.pgm")
    shutil.copy(next(iter(people.values()))[5], "probe.pgm")
    namespace = {"__name__": "__main__"}
    for block in blocks:
        exec(compile(block, page, "exec"), namespace)


@pytest.mark.parametrize("name", [name for name, text in TEXTS.items() if "```python" in text])
def test_the_python_examples_run(name, people, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_examples(name, re.findall(r"^```python\n(.*?)^```", TEXTS[name], re.DOTALL | re.MULTILINE), people)


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_somewhere(name):
    prose = re.sub(r"```.*?```", "", TEXTS[name], flags=re.DOTALL)
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        path = PAGES[name].parent / target if target else PAGES[name]
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings
            ]


def test_the_readme_lists_every_page():
    assert [name for name in PAGES if name != "README.md" and f"docs/{name}" not in TEXTS["README.md"]] == []
