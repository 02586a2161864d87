import os

from click.testing import CliRunner

from leafpost.cli.main import main
from tests.support.servers import environment


def leafpost(settings, *arguments, stdin=None):
    """A command that ends by itself, run in this process: its exit code and output."""
    exactly = dict.fromkeys(os.environ) | environment(**settings)
    result = CliRunner().invoke(main, arguments, input=stdin, env=exactly, catch_exceptions=False)
    return result.exit_code, result.output.strip()
