"""A scene bundled with its files, for sending to a machine that does not have them."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from ._scene import Scene, StrPath


class SceneBundle:
    """A scene whose pickle includes the contents of its files."""

    def __init__(self, scene: Scene, extra: Iterable[StrPath]) -> None:
        self._source = scene._source
        self._files = {path.absolute(): path.read_bytes() for path in [*scene.files, *map(Path, extra)]}

    def unpack(self, root: Path) -> Scene:
        """Recreates the files' layout under `root`, so that relative paths resolve, and loads the scene."""

        def moved(path: Path) -> Path:
            return root.joinpath(*Path(os.path.normpath(path)).parts[1:])

        for folder in (self._source.path.parent, self._source.folder):
            moved(folder).mkdir(parents=True, exist_ok=True)
        for path, contents in self._files.items():
            moved(path).parent.mkdir(parents=True, exist_ok=True)
            moved(path).write_bytes(contents)
        # Each file's folder is included, because some includes may come from the sender's POV-Ray
        # installation.
        library = [*self._source.library, self._source.path.parent, *(path.parent for path in self._files)]
        folders = [moved(folder) for folder in dict.fromkeys(library)]
        scene = Scene.__new__(Scene)
        scene._open(
            replace(
                self._source,
                path=moved(self._source.path),
                library=folders,
                folder=moved(self._source.folder),
            )
        )
        return scene
