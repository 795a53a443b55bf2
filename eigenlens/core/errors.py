from eigenlens.core.messages import Message
from eigenlens.core.notes import Remedy, with_remedies


class InputError(ValueError):
    """Anything the user can mend; the message says how. `setting` names the control at fault, if one is."""

    def __init__(
        self, message: Message, setting: str | None = None, remedies: tuple[Remedy, ...] = ()
    ) -> None:
        super().__init__(message, setting, remedies)
        self.message = message
        self.setting = setting
        self.remedies = remedies

    def __str__(self) -> str:
        return with_remedies(self.message, self.remedies)
