"""What the package raises and warns with."""


class Error(Exception):
    """The base of the package's exceptions. The message is the one that the command prints."""

    __module__ = "ibweave"


class BadInput(Error, ValueError):
    """A file, name or option that cannot be used. The message reads "file:line: cause; cure"."""

    __module__ = "ibweave"


class Refused(Error):
    """The answer is no: the engine cannot route this fabric, or the tables are not safe enough to be written."""

    __module__ = "ibweave"


class FabricWarning(UserWarning):
    """What the command would print as a warning."""

    __module__ = "ibweave"
