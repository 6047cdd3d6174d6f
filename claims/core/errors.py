"""The ways in which a run can stop early."""


class BadInput(ValueError):
    """The user's input cannot be used. The message names the cause."""


class IllTyped(BadInput):
    """An operation was given arguments that it does not take."""


class BadCertificate(BadInput):
    """Evidence that does not show what it is offered for."""


class InternalError(RuntimeError):
    """Two parts of the auditor disagree, so no verdict of this run can be trusted."""
