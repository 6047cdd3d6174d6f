import pytest

from claims.cli import main


@pytest.fixture
def run(capsys):
    """The command, in this process: its exit status, standard output and standard error."""

    def call(*arguments):
        status = main([str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    return call
