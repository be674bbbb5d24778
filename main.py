"""LogitLab: start-up and the command line."""

import argparse
import io
import multiprocessing
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import engine

if TYPE_CHECKING:
    import pandas as pd

    from engine.results.report import Report
    from engine.spec import Spec

S = TypeVar("S", bound="Spec")

OUT_HELP = "a report to write, by its extension: .docx, .pdf, .html, .xlsx, .txt or .json"


def _parser() -> argparse.ArgumentParser:
    """A command for each analysis that names one, with that analysis's options."""
    from engine.analyses import registry
    from engine.data.readers.options import ReadOptions

    parser = argparse.ArgumentParser(
        prog="logitlab",
        usage="logitlab [FILE] | logitlab COMMAND ... | logitlab --self-test",
        description="Categorical data analysis. With no command, the window opens.",
    )
    parser.add_argument("--version", action="version", version=f"LogitLab {engine.__version__}")
    parser.add_argument("--self-test", action="store_true", help="open the window, fit, draw and export")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", prog="logitlab")
    for kind in registry().values():
        if not kind.command:
            continue
        command = commands.add_parser(kind.command, help=kind.title, argument_default=argparse.SUPPRESS)
        command.set_defaults(handler=_analyse, analysis=kind)
        command.add_argument("data", metavar="DATA", type=Path, help="a data file, or a folder of them")
        _add_options(command.add_argument, kind(), kind.arguments)
        command.add_argument("--out", metavar="FILE", type=Path, default=None, help=OUT_HELP)
        _add_options(command.add_argument_group("reading the data").add_argument, ReadOptions())
    command = commands.add_parser("run", help="Redo a saved project")
    command.set_defaults(handler=_rerun)
    command.add_argument("project", metavar="PROJECT", type=Path, help="a .logitlab file; it is not changed")
    command.add_argument("--data", metavar="NEW", type=Path, help="a file or folder to use in place of its data")
    command.add_argument("--out", metavar="FILE", type=Path, help=OUT_HELP)
    return parser


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _add_options(add: Callable[..., object], spec: "Spec", positional: Sequence[str] = ()) -> None:
    """Each is stored under its path after a dot, apart from the command's own arguments."""
    from engine.analyses.options import options_of

    for option in options_of(spec):
        extras: dict[str, Any] = {"help": option.description.replace("%", "%%") or None}
        if option.name in positional:
            add(f".{option.path}", metavar=option.name.upper(), **extras)
            continue
        if isinstance(option.default, bool):
            extras["action"] = argparse.BooleanOptionalAction
        else:
            extras |= {"metavar": option.name.upper(), "nargs": "+" if isinstance(option.default, tuple) else None}
        add(_flag(option.name), dest=f".{option.path}", **extras)


def _with_options(spec: S, arguments: argparse.Namespace) -> S:
    from engine.analyses.options import options_of

    for option in options_of(spec):
        if (text := getattr(arguments, f".{option.path}", None)) is not None:
            spec = spec.with_value(option.path, option.read(text))
    return spec


def _read(arguments: argparse.Namespace) -> "pd.DataFrame":
    """A question about the file comes with the option that gives each answer."""
    from engine.data.readers import read_table
    from engine.data.readers.options import Question, ReadOptions
    from engine.progress import Progress

    try:
        return read_table([arguments.data], _with_options(ReadOptions(), arguments), Progress())
    except Question as question:
        answers = [
            f"  {choice.label}: " + (_flag(f"no_{name}") if value is False else f'{_flag(name)} "{value}"')
            for choice in question.choices
            for name, value in choice.changes.items()
        ]
        raise engine.InputError("\n".join([str(question), *answers])) from question


def _analyse(arguments: argparse.Namespace) -> None:
    from engine.progress import Progress
    from engine.results.report import Report, Section

    analysis = _with_options(arguments.analysis(), arguments)
    if needed := analysis.still_needed():
        raise engine.InputError(needed)
    result = analysis.run(_read(arguments), Progress())
    _deliver(Report((Section(result, data=arguments.data.name),)), arguments.out)


def _rerun(arguments: argparse.Namespace) -> None:
    from engine.progress import Progress
    from engine.project.report import project_report
    from engine.project.rerun import rerun

    report = project_report(arguments.project.stem, *rerun(arguments.project, arguments.data, Progress()))
    _deliver(report, arguments.out)
    failures = [
        f"{section.title}: {notice}"
        for section in report.sections
        for notice in section.result.notices
        if notice.severity == "error"
    ]
    if failures:
        raise engine.InputError("\n".join(failures))


def _check_out(arguments: argparse.Namespace) -> None:
    """Before any work is done."""
    from engine.results.export import FORMATS, format_of

    out = arguments.out
    format_of(out, FORMATS)
    if not out.resolve().parent.is_dir():
        raise engine.InputError(f"{out.name} could not be written: there is no folder {out.parent}.")
    inputs = filter(None, (arguments.data, getattr(arguments, "project", None)))
    if out.exists() and any(path.exists() and path.samefile(out) for path in inputs):
        raise engine.InputError(f"{out.name} is being read, so the report cannot take its place.")


def _deliver(report: "Report", out: Path | None) -> None:
    from engine.progress import Progress
    from engine.results.export import TEXT_WRITERS, write_report

    if out is None:
        print(TEXT_WRITERS[".txt"](report), end="")
    elif out.suffix.lower() in TEXT_WRITERS:
        write_report(report, out, Progress())
    else:
        from gui.output.exporting import export_report

        export_report(report, out)


def _is_path(word: str) -> bool:
    """As opposed to a command or an option. The window explains a path that leads nowhere."""
    return not word.startswith("-") and (any(mark in word for mark in "./\\") or Path(word).exists())


def main(words: Sequence[str] | None = None) -> int:
    multiprocessing.freeze_support()
    words = sys.argv[1:] if words is None else words
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    if not words or (len(words) == 1 and _is_path(words[0])):
        from gui.application import run

        return run(Path(words[0]) if words else None)
    if list(words) == ["--version"]:  # without waiting for the analyses to load
        print(f"LogitLab {engine.__version__}")
        return 0
    parser = _parser()
    arguments = parser.parse_args(words)
    if arguments.self_test:
        from gui.self_test import self_test

        return self_test()
    if "handler" not in arguments:
        parser.error("give a command")
    try:
        if arguments.out:
            _check_out(arguments)
        arguments.handler(arguments)
    except engine.InputError as error:
        print(f"logitlab: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main())
