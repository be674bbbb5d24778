"""LogitLab: start-up and the command line."""

import argparse
import io
import multiprocessing
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import engine


def _parser() -> argparse.ArgumentParser:
    """A command for each analysis that names one, with that analysis's options."""
    from engine.analyses import registry
    from engine.analyses.options import options_of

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
        for option in options_of(kind()):
            extras: dict[str, Any] = {"help": option.description.replace("%", "%%") or None}
            if option.name in kind.arguments:
                command.add_argument(f".{option.path}", metavar=option.name.upper(), **extras)
                continue
            if isinstance(option.default, bool):
                extras["action"] = argparse.BooleanOptionalAction
            else:
                extras |= {"metavar": option.name.upper(), "nargs": "+" if isinstance(option.default, tuple) else None}
            command.add_argument(f"--{option.name.replace('_', '-')}", dest=f".{option.path}", **extras)
        command.add_argument("--out", type=Path, default=None, help="a file to write, in the format of its extension")
    return parser


def _analyse(arguments: argparse.Namespace) -> None:
    from engine.analyses.options import options_of
    from engine.progress import Progress
    from engine.results.export import write_result
    from engine.results.plain import as_text

    analysis = arguments.analysis()
    for option in options_of(analysis):
        if (text := getattr(arguments, f".{option.path}", None)) is not None:
            analysis = analysis.with_value(option.path, option.read(text))
    if needed := analysis.still_needed():
        raise engine.InputError(needed)
    result = analysis.run(engine.read(arguments.data), Progress())
    if arguments.out:
        write_result(result, arguments.out)
    else:
        print(as_text(result), end="")


def main(words: Sequence[str] | None = None) -> int:
    multiprocessing.freeze_support()
    words = sys.argv[1:] if words is None else words
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    if not words or (len(words) == 1 and not words[0].startswith("-") and set(words[0]) & set("./\\")):
        from gui.application import run

        return run(Path(words[0]) if words else None)
    if len(words) == 1 and Path(words[0]).is_dir():
        return main([str(Path(words[0]).resolve())])
    arguments = _parser().parse_args(words)
    if arguments.self_test:
        from gui.self_test import self_test

        return self_test()
    try:
        arguments.handler(arguments)
    except engine.InputError as error:
        print(f"logitlab: {error}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
