"""describe_commands.py JLOUPE FOLDER: writes man pages and shell completions from what `--help` prints."""

import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

OPTION = re.compile(r"  (?:-(\w), )?--([\w-]+) (\S*) +(.*)")
COMMAND = re.compile(r"^  (\w+) +(.*)$", re.MULTILINE)
# What the name of an operand or of an option's value asks for: arguments of bash's compgen, and an action of zsh's.
VALUES = {
    "TARGET": ('-f -W "$(_jloupe_pids)"', "_jloupe_targets"),
    "PID": ('-W "$(_jloupe_pids)"', "_jloupe_pids"),
    "FILE": ("-f", "_files"),
    "PATH": ("-f", "_files"),
    "DIR": ("-d", "_directories"),
}


@dataclass
class Option:
    letter: str
    name: str
    value: str
    help: str

    @property
    def spellings(self) -> list[str]:
        return [f"-{self.letter}"] * bool(self.letter) + [f"--{self.name}"]


@dataclass
class Command:
    name: str
    summary: str
    operands: str
    description: list[str]
    options: list[Option]
    examples: str

    @property
    def first_operand(self) -> str:
        return next((word for word in re.findall("[A-Z]+", self.operands)[:1] if word in VALUES), "")


def output_of(*command: str) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def read_command(jloupe: str, name: str, summary: str) -> Command:
    rest, examples = output_of(jloupe, name, "--help").split("\nExamples:\n")
    head, _, lines = rest.partition("\nOptions:\n")
    usage, _, *description = head.splitlines()
    options = []
    for line in lines.splitlines():
        match = OPTION.fullmatch(line)
        if not match:
            sys.exit(f"cannot read this line of `jloupe {name} --help`: {line}")
        options.append(Option(*match.groups("")))
    return Command(name, summary, usage.partition("[OPTIONS]")[2].strip(), description, options, examples)


def roff(text: str) -> str:
    for plain, escaped in (("\\", r"\e"), ("-", r"\-"), ("'", r"\(aq"), ("`", r"\(ga"), ('"', r"\(dq")):
        text = text.replace(plain, escaped)
    return re.sub(r"^\.", r"\\&.", text, flags=re.MULTILINE)


def man_page(name: str, version: str, summary: str, sections: dict[str, str]) -> str:
    sections = {"NAME": f"{roff(name)} \\- {roff(summary[0].lower() + summary[1:])}", **sections}
    head = f'.TH {roff(name.upper())} 1 "" "{version}" "jloupe manual"\n.nh\n.ad l\n'
    return head + "".join(f".SH {title}\n{text.rstrip()}\n" for title, text in sections.items() if text)


def command_page(command: Command, version: str) -> str:
    options = "".join(
        f".TP\n\\fB{roff(', '.join(option.spellings))}\\fR \\fI{roff(option.value)}\\fR\n{roff(option.help)}\n"
        for option in command.options
    )
    sections = {
        "SYNOPSIS": f"\\fBjloupe {command.name}\\fR {'[OPTIONS] ' * bool(options)}{roff(command.operands)}",
        "DESCRIPTION": roff("\n".join(command.description)),
        "OPTIONS": options,
        "EXAMPLES": f".nf\n{roff(command.examples)}.fi",
        "SEE ALSO": ".BR jloupe (1)",
    }
    return man_page(f"jloupe-{command.name}", version, command.summary, sections)


def group_section(group: str) -> str:
    entries = "".join(f".TP\n.BR jloupe\\-{name} (1)\n{roff(summary)}\n" for name, summary in COMMAND.findall(group))
    return f".SS {roff(group.splitlines()[0].rstrip(':'))}\n{entries}"


def overview_page(overview: str, version: str) -> str:
    usage, summary, *groups, notes = overview.split("\n\n")
    sections = {
        "SYNOPSIS": roff(usage.removeprefix("Usage: ")),
        "COMMANDS": "".join(map(group_section, groups)),
        "NOTES": roff(notes).replace("\n", "\n.PP\n", 1),
        "FILES": ".TP\n.I PREFIX/lib/jloupe/libjloupe\\-agent.so\nThe debugging agent, for the JVM's \\-agentpath.\n"
        ".TP\n.I PREFIX/share/doc/jloupe\nThe manual.",
    }
    return man_page("jloupe", version, summary.rstrip("."), sections)


def bash_cases(command: Command) -> str:
    def offer(value: str) -> str:
        return f'_jloupe_offer {VALUES[value][0]}' if value in VALUES else ":"

    cases = [
        ("|".join(f"{command.name}:{spelling}:*" for spelling in option.spellings), offer(option.value))
        for option in command.options
        if option.value
    ]
    names = " ".join([f"--{option.name}" for option in command.options] + ["--help"])
    cases += [(f"{command.name}:*:-*", f'_jloupe_offer -W "{names}"')]
    cases += [(f"{command.name}:*", offer(command.first_operand or "FILE" * bool(command.operands)))]
    return "".join(f"    {pattern}) {action} ;;\n" for pattern, action in cases)


def bash_completion(commands: list[Command]) -> str:
    names = " ".join(command.name for command in commands)
    return f"""# bash completion for jloupe

_jloupe_pids() {{
    "${{COMP_WORDS[0]}}" ps 2>/dev/null | sed -n 's/^ *\\([0-9][0-9]*\\) .*/\\1/p'
}}

_jloupe_offer() {{
    mapfile -t COMPREPLY < <(compgen "$@" -- "$word")
}}

_jloupe() {{
    local word=$2 command=${{COMP_WORDS[1]}}
    ((COMP_CWORD > 1)) || command=
    case $command:$3:$word in
    :*) _jloupe_offer -W "{names} help --help --version" ;;
    help:*) _jloupe_offer -W "{names}" ;;
{"".join(map(bash_cases, commands))}    esac
}}

complete -o filenames -F _jloupe jloupe
"""


def zsh_quoted(text: str) -> str:
    return "'" + text.replace("'", "'\\''") + "'"


def zsh_case(command: Command) -> str:
    def action(value: str) -> str:
        return VALUES[value][1] if value in VALUES else " "

    def plain(text: str) -> str:
        return re.sub(r"([][:\\])", r"\\\1", text)

    specs = [
        f"{spelling}[{plain(option.help)}]" + (f":{plain(option.value)}:{action(option.value)}" if option.value else "")
        for option in command.options
        for spelling in option.spellings
    ]
    specs += ["--help[show the options and examples]"]
    specs += [f"1:{command.first_operand}:{action(command.first_operand)}"] * bool(command.first_operand)
    specs += ["*:operand:_default"] * bool(command.operands)
    return f"{command.name})\n    _arguments -S \\\n        " + " \\\n        ".join(map(zsh_quoted, specs)) + " ;;\n"


def zsh_completion(commands: list[Command]) -> str:
    described = "\n".join("    " + zsh_quoted(f"{command.name}:{command.summary}") for command in commands)
    return f"""#compdef jloupe

local program=$words[1]
local -a subcommands=(
{described}
)

_jloupe_pids() {{
    local -a jvms=(${{(f)"$($program ps 2>/dev/null | sed -n 's/^ *\\([0-9][0-9]*\\)  */\\1:/p')"}})
    _describe JVM jvms
}}

_jloupe_targets() {{
    _alternative 'pids:JVM:_jloupe_pids' 'files:core file:_files'
}}

if ((CURRENT == 2)) || [[ $words[2] == help ]]; then
    _describe command subcommands
    return
fi
shift words
((CURRENT--))
case $words[1] in
{"".join(map(zsh_case, commands))}esac
"""


def main(jloupe: str, folder: str) -> None:
    overview, version = output_of(jloupe, "--help"), output_of(jloupe, "--version").strip()
    commands = [read_command(jloupe, *each) for each in COMMAND.findall(overview)]
    files = {f"man/man1/jloupe-{command.name}.1": command_page(command, version) for command in commands}
    files["bash-completion/completions/jloupe"] = bash_completion(commands)
    files["zsh/site-functions/_jloupe"] = zsh_completion(commands)
    files["man/man1/jloupe.1"] = overview_page(overview, version)
    for stale in Path(folder).glob("man/man1/*"):
        stale.unlink()
    for name, text in files.items():
        (Path(folder) / name).parent.mkdir(parents=True, exist_ok=True)
        (Path(folder) / name).write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
