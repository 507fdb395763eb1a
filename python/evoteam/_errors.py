"""The exceptions of evoteam. One that your own world raises reaches you as it is."""


class Error(Exception):
    """Anything that evoteam refuses or fails to do."""


class InputError(Error, ValueError):
    """A file, setting, design or argument is wrong."""


class RunError(Error, RuntimeError):
    """The input was fine, but the work failed."""
