"""The manual's shell sessions, typed as a reader would, and its links.

In a `console` block, a line that starts with `$ ` is a command, and a backslash continues it. The
lines below it are its standard output. There, `...` stands for any text within a line, or alone
for any number of lines. A command that shows no output must succeed, and one that ends with `&`
starts a server. A page's blocks run in order in one folder, which has a copy of `examples`.
"""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from programs import PATIENCE, ROOT, SLIDESOLVE, Programs, free_address

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
PROGRAM_FOLDER = Path(SLIDESOLVE).absolute().parent
DEFAULT_PORT = "50051"
# The ports that the pages use. A test has a free one in place of each.
PORTS = [DEFAULT_PORT, "50052", "9464", "8000"]
LISTENING = re.compile(r"listening on|Serving HTTP on")


def blocks(text: str, language: str) -> list[str]:
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


def session(text: str) -> list[tuple[str, str]]:
    """Each command of a page, with the output that the page shows for it."""
    steps = []
    for block in blocks(text, "console"):
        before, *parts = re.split(r"^\$ ((?:.*\\\n)*.*)\n", block, flags=re.MULTILINE)
        assert not before, f"a console block must start with a command:\n{block}"
        steps += zip(parts[::2], parts[1::2], strict=True)
    return steps


def matches(shown: str, output: str) -> bool:
    lines = (
        r"(?:.*\n)*" if line.strip() == "..." else ".*".join(map(re.escape, line.split("...")))
        for line in shown.splitlines(keepends=True)
    )
    return re.fullmatch("".join(lines), output) is not None


def follow(text: str, programs: Programs) -> None:
    """Runs a page's commands, and compares their output with the page."""
    ports = {port: free_address().rpartition(":")[2] for port in PORTS}
    text = re.sub(rf"(?<=[: ])({'|'.join(PORTS)})\b", lambda port: ports[port[0]], text)
    shutil.copytree(
        ROOT / "examples", "examples", ignore=shutil.ignore_patterns("node_modules", "__pycache__")
    )
    env = {
        "PATH": f"{PROGRAM_FOLDER}{os.pathsep}{os.environ['PATH']}",
        "SLIDESOLVE_LISTEN": f"127.0.0.1:{ports[DEFAULT_PORT]}",
        "SLIDESOLVE_CACHE_DIR": str(programs.folder / "tables"),
        "PYTHONUNBUFFERED": "1",
        "no_proxy": "*",
    }
    for command, shown in session(text):
        if command.startswith("python "):
            pytest.importorskip("slidesolve", reason="the Python package is not installed")
        if command.endswith("&"):
            server = programs.start("bash", "-c", f"exec {command[:-1]}", env=env)
            programs.wait_until(server, lambda ours=server: LISTENING.search(programs.log(ours)))
            continue
        done = subprocess.run(
            ["bash", "-o", "pipefail", "-c", command],
            env={**os.environ, **env},
            input="",
            capture_output=True,
            text=True,
            timeout=PATIENCE,
            check=False,
        )
        is_right = matches(shown, done.stdout) and (shown or done.returncode == 0)
        assert is_right, f"$ {command}\n{done.stdout}{done.stderr}but the page shows:\n{shown}"


@pytest.fixture
def reader(programs: Programs, monkeypatch: pytest.MonkeyPatch) -> Programs:
    """The programs of someone who is in an empty folder, and has set nothing."""
    monkeypatch.chdir(programs.folder)
    for name in [name for name in os.environ if name.startswith("SLIDESOLVE_")]:
        monkeypatch.delenv(name)
    return programs


@pytest.mark.parametrize(
    "page", [page for page in PAGES if "```console" in page.read_text()], ids=lambda page: page.name
)
def test_a_pages_commands_print_what_it_shows(page: Path, reader: Programs) -> None:
    follow(page.read_text(), reader)


@pytest.mark.parametrize(
    "wrong",
    [
        "$ slidesolve solve 130425786\n5\n",
        "$ slidesolve solve 130425786\n",
        "$ slidesolve solve 130425786\n4\n4\n",
        "$ slidesolve solve 130425786 130425786\n4...\n",
        "$ slidesolve solve --no-such-flag | cat\n",
    ],
)
def test_a_wrong_page_fails(wrong: str, reader: Programs) -> None:
    with pytest.raises(AssertionError, match="but the page shows"):
        follow(f"```console\n{wrong}```\n", reader)


def test_the_readmes_rust_is_one_of_the_crates_doc_tests() -> None:
    [program] = blocks((ROOT / "README.md").read_text(), "rust")
    assert program in (ROOT / "src/lib.rs").read_text().replace("//! ", "")


def anchors(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere() -> None:
    broken = []
    for page in [*PAGES, ROOT / "CHANGELOG.md"]:
        for path, anchor in re.findall(r"\]\(([^):#]*)(?:#([^)]*))?\)", page.read_text()):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert not broken
