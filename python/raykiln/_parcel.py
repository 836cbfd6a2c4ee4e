"""A scene with all its files, for a machine that has none of them."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from ._scene import Scene, StrPath


class Parcel:
    """Pickles with the contents of the scene's files."""

    def __init__(self, scene: Scene, more: Iterable[StrPath]) -> None:
        self._source = scene._source
        self._files = {path.absolute(): path.read_bytes() for path in [*scene.files, *map(Path, more)]}

    def unpack(self, root: Path) -> Scene:
        """Lays the files out under `root` as they were, so that they find one another."""

        def moved(path: Path) -> Path:
            return root.joinpath(*Path(os.path.normpath(path)).parts[1:])

        moved(self._source.path).parent.mkdir(parents=True, exist_ok=True)
        for path, contents in self._files.items():
            moved(path).parent.mkdir(parents=True, exist_ok=True)
            moved(path).write_bytes(contents)
        # The last are for includes that came with a POV-Ray that only the sender has.
        library = [*self._source.library, self._source.path.parent, *(path.parent for path in self._files)]
        folders = [moved(folder) for folder in dict.fromkeys(library)]
        scene = Scene.__new__(Scene)
        scene._open(replace(self._source, path=moved(self._source.path), library=folders))
        return scene
