"""What goes wrong with a scene."""

from pathlib import Path


class SceneError(ValueError):
    """A scene cannot be read. It prints as the program's message does, with the place marked.

    `line` and `column` count from 1, and are None where the whole `file` is meant.
    """

    def __init__(self, report: str, message: str, file: Path, line: int | None, column: int | None) -> None:
        super().__init__(report, message, file, line, column)
        self.message, self.file, self.line, self.column = message, file, line, column

    def __str__(self) -> str:
        return str(self.args[0])


class SceneWarning(UserWarning):
    """A scene may not be as its author meant."""
