"""Every example of the manual, the help and the messages means the same in bash and in zsh.

Only the arguments go through the shells, which print them back: no example is run.
"""

import ast
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("conf/**/*.yaml")]
SOURCES = [p for name in ("udparse", "plugins") for p in ROOT.glob(f"{name}/**/*.py")]
# With no start-up files. Both refuse a pattern that matches no file, as zsh does by default.
SHELLS = {"bash": ["--norc", "--noprofile", "-O", "failglob"], "zsh": ["-f"]}
PROGRAM = r"(?:udparse [a-z]+|make|pip|python3? (?:-m|\S+\.py)|cat|export)"
EXAMPLES = [
    re.compile(pattern, re.MULTILINE)
    for pattern in (
        rf"(?:^[ #]*|\| )({PROGRAM} (?:\S*[-=./]|test|demo|install)(?:.*\\\n)*.*)",  # on a line
        rf"`((?:{PROGRAM} |-m |\+?[a-z_./]+=|\[\{{)[^`\"\n]+)`",  # in backquotes
        r"(?<![\w'\"`.])(\+?[a-z_./]+=(?:[\[{]|range\()[^\s\"`]*)",  # a key in a sentence
    )
]
UP_TO_OPERATOR = re.compile(r"""(?:'[^']*'|"[^"]*"|(?! (?:[|<>]|&&|>>) ).)*""")


def texts():
    for page in PAGES:
        text = page.read_text(encoding="utf-8")
        yield page, re.sub(r"```python\n.*?```", "", text, flags=re.DOTALL)
    for source in SOURCES:
        tree = ast.parse(source.read_bytes())
        joined = [node for node in ast.walk(tree) if isinstance(node, ast.JoinedStr)]
        parts = {part for node in joined for part in node.values}
        for node in joined:
            yield source, "".join(p.value if type(p) is ast.Constant else "x" for p in node.values)
        for node in ast.walk(tree):
            if type(node) is ast.Constant and " " in str(node.value) and node not in parts:
                yield source, str(node.value)


def examples():
    found = {}
    for file, text in texts():
        for pattern in EXAMPLES:
            for example in pattern.findall(text):
                line = UP_TO_OPERATOR.match(example.replace("\\\n", " "))[0]
                found.setdefault(re.sub(r"\$\w+|\$\([^)]*\)", "x", line), file.relative_to(ROOT))
            text = pattern.sub("", text)
    return found


def faults(shell, lines, folder):
    """The lines that the shell refuses, or whose words it changes."""
    program = shutil.which(shell) or pytest.skip(f"{shell} is not on PATH")
    script = "".join(
        f"(eval {shlex.quote('set -- ' + line)} && printf '%s\\t' \"$@\"); echo\n" for line in lines
    )
    done = subprocess.run(
        [program, *SHELLS[shell]],
        input=script,
        capture_output=True,
        encoding="utf-8",
        cwd=folder,
        env={"PATH": str(folder), "HOME": "~"},
    )
    printed = [line.split("\t")[:-1] for line in done.stdout.splitlines()]
    # At its prompt, zsh takes a comment after a command for more arguments.
    pairs = zip(lines, printed, strict=True)
    return [
        line for line, words in pairs if " #" in line or not words or words != shlex.split(line)
    ]


@pytest.mark.parametrize("shell", SHELLS)
def test_every_example_reaches_its_command_as_written(shell, tmp_path):
    found = examples()
    assert len(found) > 100
    assert not [f"{found[line]}: {line}" for line in faults(shell, list(found), tmp_path)]


@pytest.mark.parametrize("shell", SHELLS)
def test_what_a_shell_would_spoil_is_noticed(shell, tmp_path):
    spoilt = ["a=[b,c]", "a=range(5)", "a={b:1,c:2}", "a=*.conllu", "a=b  # why"]
    assert faults(shell, [*spoilt, "a=b,c", "'a=[b,c]'"], tmp_path) == spoilt
