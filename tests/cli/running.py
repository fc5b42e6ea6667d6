import json

from click.testing import CliRunner

from eigenfaces.cli import main


def invoke(*arguments, status=0, **options):
    """Run a command, check its status, and give the result with its JSON `lines`."""
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False, **options)
    assert result.exit_code == status, result.output
    if "--json" in arguments:
        result.lines = [json.loads(line) for line in result.stdout.splitlines()]
    return result
