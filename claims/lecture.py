"""The lecture as the source of an audit, which is what the commands take when they are given no file."""

from claims import lecture9
from claims.audit.written.source import Source, collect


def lecture() -> Source:
    return collect(vars(lecture9), "")
