"""The two ways in which the engine stops early."""


class InputError(Exception):
    """Bad input. The text names the cause and is fit to show a user."""


class Cancelled(Exception):
    """The user cancelled the job."""
