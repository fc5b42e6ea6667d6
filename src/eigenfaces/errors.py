"""The errors that the package raises on purpose. Each message is one line that a user can act on."""


class EigenfacesError(Exception):
    """Base of every error below."""


class InputError(EigenfacesError, ValueError):
    """A picture, list, array, name or option cannot be used."""


class LimitError(InputError):
    """An input or a job is past a stated limit of size or memory."""


class NotFoundError(EigenfacesError, LookupError):
    """The gallery holds no such person or picture."""


class StoreError(EigenfacesError):
    """A gallery, model or output file cannot be read or written."""


class DamageError(StoreError):
    """Part of a gallery's file no longer matches its checksum, or cannot be read."""


class LossError(DamageError):
    """The damage is to something that a refit cannot compute again."""


class MissingExtraError(EigenfacesError, ImportError):
    """A feature needs an optional dependency that is not installed."""
