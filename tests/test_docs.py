"""The commands and the code in the docs, run on the samples."""

import re
import runpy
import shlex
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
NEEDS_OTHER_DATA = re.compile(
    r"data=(restaurant|laptop|imdb|files(?! data.train=out))|experiment=(?!analyzer |distil )"
    r"| reviews\.csv|checkpoints/(quads|categories)"
)


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(cli, trained, page):
    Path("checkpoints").mkdir()
    Path("checkpoints/my-run").symlink_to(trained / "model")
    Path("src").symlink_to(ROOT / "src")
    lines = [line for block in blocks(page, "bash") for line in block.splitlines()]
    commands = [line.replace("python scripts/train.py", "aspectum train") for line in lines]
    ours = [c for c in commands if c.startswith("aspectum ") and not NEEDS_OTHER_DATA.search(c)]
    for command in ours:
        finished = cli(*shlex.split(command, comments=True)[1:])
        assert finished.code == 0, (command, finished.err)
    for code in blocks(page, "python"):
        exec(code, {})
    assert ours or page.stem in (
        "architecture",
        "data",
        "leaderboard",
        "opinions",
        "paper",
        "python",
        "results",
        "settings",
    )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(
        r"\]\((?!http)([^)#]+)#?([^)]*)\)", page.read_text(encoding="utf-8")
    ):
        target = page.parent / path
        assert target.is_file()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings
            ]


def test_the_page_of_settings_is_the_codes():
    script = runpy.run_path(ROOT / "scripts/settings_page.py")
    assert script["PAGE"].read_text("utf-8") == script["page"](), "run scripts/settings_page.py"
