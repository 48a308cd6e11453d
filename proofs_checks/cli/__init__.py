"""The `loewner` command. A subcommand is imported only when it is called, so that each starts fast."""

import atexit
import gc
import io
import os
import sys
from importlib import import_module
from typing import Any

import click

from numeric.collector import collect_seldom

_HOMES = {
    **{
        name: f"proofs_checks.cli.{name}"
        for name in ("check", "explain", "report", "verify", "draft", "why", "lsp")
    },
    **{name: f"numeric.commands.{name}" for name in ("calibrate", "select", "study")},
}


class Refusal(click.ClickException):
    """A call that cannot be carried out, said in one line."""

    exit_code = 2


def _said(error: Exception) -> str:
    """A fault of the input that ends a command, or one of ours that nothing nearer to it has caught."""
    from proofs_checks.engine.internal_errors import fault_remark
    from proofs_checks.reports.excerpts import printable
    from theory.language import Problem

    if isinstance(error, Problem):
        return printable(str(error))
    return printable(f"the command ended in {fault_remark(error)}")


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_HOMES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _HOMES:
            from theory.language.source import suggestion

            if not ctx.resilient_parsing:
                advice = "`loewner check FILE`" if os.path.exists(cmd_name) else "`loewner --help`"
                raise Refusal(
                    f"there is no command {cmd_name!r}: {suggestion(cmd_name, _HOMES) or f'try {advice}'}"
                )
            return None
        if _HOMES[cmd_name].startswith(__name__):
            # Claims need only small matrices, on which further threads spin and do nothing.
            os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        command: click.Command = getattr(import_module(_HOMES[cmd_name]), cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        collect_seldom()
        atexit.register(gc.freeze)  # at the exit, looking for garbage is in vain
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            click.echo("\nInterrupted." if sys.stderr.isatty() else "Interrupted.", err=True)
            ctx.exit(130)
        except BrokenPipeError:
            # Python flushes again as it exits, and would complain of the same pipe.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            raise click.ClickException("the output was closed before all was written") from None
        except OSError as error:
            raise Refusal(f"{error.filename}: {error.strerror}" if error.filename else str(error)) from None
        except ModuleNotFoundError as error:
            raise Refusal(f"this needs the package {error.name}, which is not installed") from None
        except MemoryError:
            raise Refusal("there is not enough memory for this input") from None
        except (click.ClickException, click.Abort, click.exceptions.Exit):
            raise
        except Exception as error:
            raise Refusal(_said(error)) from None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="loewner", prog_name="loewner")
def main() -> None:
    """Prove, refute and test the matrix results of statistics.

    Start with `loewner check`, which verifies the built-in lectures.
    """
