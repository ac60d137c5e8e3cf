"""The one exception tree. Every message names the cause and, where there is one, the fix."""


class HemicycleError(Exception):
    """Anything a user can put right. The command line prints it without a traceback."""


class InputError(HemicycleError, ValueError):
    """A file, table or option that cannot be read as it stands."""


class ModelError(HemicycleError, ValueError):
    """Settings that make no model, or data that the model cannot take."""


class LimitError(HemicycleError):
    """A job past one of the stated limits on size."""


class StorageError(HemicycleError):
    """A place that cannot be written, or a saved file that cannot be opened."""
