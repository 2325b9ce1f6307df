"""The manual says what the program does."""

import re

from resumelint.cli import arguments
from resumelint.config import file as config_file
from tests.front.project import ROOT


def page(name):
    return (ROOT / name).read_text(encoding="utf-8")


def test_every_option_and_key_is_documented():
    flags = set(re.findall(r"--[a-z][a-z-]+", arguments.build_parser().format_help())) - {"--help"}
    assert [flag for flag in flags if not re.search(rf"`{flag}[` ]", page("docs/command-line.md"))] == []
    assert [key for key in config_file.KEYS if f"| `{key}` |" not in page("docs/configuration.md")] == []


def test_the_readme_shows_real_output(project, monkeypatch):
    monkeypatch.chdir(ROOT)
    shown = re.search(r"```console\n(.*?)```", page("README.md"), re.DOTALL)[1]
    commands = re.findall(r"^\$ resumelint (.*)\n((?:(?!\$ ).*\n)*)", shown, re.MULTILINE)
    assert len(commands) == 2
    for args, output in commands:
        done = project.lint("--no-cache", *args.split())
        assert (done.out + done.err).split() == output.split()


def prose(path):
    return re.sub(r"(?s)```.*?```", "", page(path))


def anchors(path):
    headings = re.findall(r"(?m)^#+ (.*)", prose(path))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_links_lead_to_files_and_headings():
    for path in [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]:
        for file, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)]*)\)", prose(path)):
            target = path.parent / file if file else path
            assert target.exists() and (not anchor or anchor in anchors(target)), (path, file, anchor)


def test_the_readme_leads_to_every_page():
    assert [path.name for path in (ROOT / "docs").glob("*.md") if f"(docs/{path.name})" not in page("README.md")] == []


def test_the_freshness_check_notices_a_changed_and_a_stray_page(project):
    def generator(*args):
        return project.run("python", ROOT / "scripts/rule_docs.py", "--folder", "pages", *args)

    assert (generator().status, generator("--check").status) == (0, 0)
    project.write("pages/double-skip.md", "edited")
    project.write("pages/retired-rule.md", "stray")
    done = generator("--check")
    assert (done.status, re.findall(r"[\w-]+\.md", done.err)) == (1, ["double-skip.md", "retired-rule.md"])
