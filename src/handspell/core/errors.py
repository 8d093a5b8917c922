"""Errors whose message is written for the user: one line that names the thing and the cause."""


class HandspellError(Exception):
    """Something the user can put right."""


class InputError(HandspellError):
    """A photo, video, camera, table or dataset cannot be read."""


class DescriptionError(HandspellError):
    """A description of signs has a mistake."""


class ModelError(HandspellError):
    """A model cannot be found, opened or taught."""


class DownloadError(HandspellError):
    """The hand networks or the mesh are missing and cannot be fetched."""
