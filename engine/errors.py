"""The one error that bad input raises."""


class InputError(ValueError):
    """An argument, parameter or file cannot be used. The message names it, and the remedy.

    `fields` holds the names of the arguments or parameters at fault, where they are known.
    """

    def __init__(self, message: str, *fields: str) -> None:
        super().__init__(message)
        self.fields = fields
