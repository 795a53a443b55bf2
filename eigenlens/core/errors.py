from eigenlens.core.messages import Message


class InputError(ValueError):
    """Anything the user can mend; the message says how. `setting` names the control at fault, if one is."""

    def __init__(self, message: Message, setting: str | None = None) -> None:
        super().__init__(message, setting)
        self.message = message
        self.setting = setting

    def __str__(self) -> str:
        return str(self.message)
