"""Renders an image or an animation on a Dask cluster. Requires `pip install 'raykiln[dask]'`.

The scene and its files are sent once to each worker. Workers need raykiln installed, but no shared disk. If a
worker is lost, Dask reassigns its tasks to the others.
"""

import tempfile
import threading
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from distributed import Client, Future, Worker, WorkerPlugin, as_completed, get_worker
from numpy.typing import NDArray

from . import _core
from ._bundle import SceneBundle
from ._options import FrameNumbers, Options
from ._scene import Scene, StrPath, as_scene

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["frames", "render"]

# Tasks per cluster thread: enough to balance the load and keep every thread busy.
TASKS_PER_THREAD = 2


def render(
    client: Client,
    scene: StrPath | Mapping[str, Any] | Scene,
    *,
    shards: int | None = None,
    frame: int | None = None,
    files: Iterable[StrPath] = (),
    **options: "Unpack[Options]",
) -> NDArray[Any]:
    """Returns exactly the same image as `raykiln.render`, rendered in shards (by default, two per thread)."""
    scene = as_scene(scene, options)
    count = _capacity(client) if shards is None else shards
    if count < 1:
        raise ValueError("there must be at least one shard")
    width, height = options.get("size") or scene.size
    all_shards = [(number, count) for number in range(1, count + 1)]
    image = np.empty(0)
    work = _map_unordered(
        client, SceneBundle(scene, files), _render_shard, all_shards, scene._frame(frame), options
    )
    for shard, pixels in work:
        if not image.size:
            image = np.empty((height, width, *pixels.shape[1:]), pixels.dtype)
        image[_core.shard_mask((width, height), shard)] = pixels
    return image


def frames(
    client: Client,
    scene: StrPath | Mapping[str, Any] | Scene,
    frames: range | None = None,
    *,
    turntable: bool = False,
    files: Iterable[StrPath] = (),
    **options: "Unpack[Options]",
) -> Iterator[tuple[int, NDArray[Any]]]:
    """Like `Scene.frames`, but yields (frame number, image) pairs in the order that the frames finish.

    `files` lists extra files to send, such as those that a POV-Ray scene reads only in later frames.
    """
    scene = as_scene(scene, options, frames)
    wanted = scene._frames(frames, turntable)
    work = _map_unordered(client, SceneBundle(scene, files), _render_frame, wanted, turntable, options)
    return ((frame.number, image) for frame, image in work)


class _ScenePlugin(WorkerPlugin):
    """Keeps a scene on a worker. The scheduler also installs the plugin on workers that join later."""

    def __init__(self, bundle: SceneBundle) -> None:
        self._bundle = bundle

    def setup(self, worker: Worker) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="raykiln-")
        self._lock = threading.Lock()
        self._scene: Scene | None = None

    def scene(self) -> Scene:
        # The first task builds the scene, because doing so in `setup` would block the worker's heartbeat.
        with self._lock:
            self._scene = self._scene or self._bundle.unpack(Path(self._folder.name))
            return self._scene

    def teardown(self, worker: Worker) -> None:
        self._folder.cleanup()


@contextmanager
def _registered(client: Client, bundle: SceneBundle) -> Iterator[str]:
    name = f"raykiln-{uuid.uuid4().hex}"
    client.register_plugin(_ScenePlugin(bundle), name=name)
    try:
        yield name
    finally:
        client.unregister_worker_plugin(name)


def _capacity(client: Client) -> int:
    return TASKS_PER_THREAD * max(1, int(sum(client.nthreads().values())))


def _map_unordered(
    client: Client,
    bundle: SceneBundle,
    task: Callable[..., NDArray[Any]],
    items: Iterable[Any],
    *common: object,
) -> Iterator[tuple[Any, NDArray[Any]]]:
    """Yields each item with its result. Limits the tasks in flight, so that memory use is bounded."""
    waiting, finished = iter(items), as_completed(loop=client.loop)
    running: dict[Future[Any], Any] = {}
    with _registered(client, bundle) as name:
        try:
            while True:
                for item in islice(waiting, max(0, _capacity(client) - len(running))):
                    future = client.submit(task, name, item, *common, pure=False)
                    running[future] = item
                    finished.add(future)
                if not running:
                    return
                future = next(finished)
                yield running.pop(future), future.result()
        finally:
            client.cancel(list(running))


def _worker_scene(name: str) -> Scene:
    plugin = get_worker().plugins[name]
    assert isinstance(plugin, _ScenePlugin)
    return plugin.scene()


def _with_worker_threads(options: Options) -> Options:
    """Defaults `threads` to the worker's thread count. The worker's tasks share one pool of that size."""
    return {**options, "threads": options.get("threads") or get_worker().state.nthreads}


def _render_frame(name: str, frame: FrameNumbers, turntable: bool, options: Options) -> NDArray[Any]:
    return _worker_scene(name)._render(_with_worker_threads(options), frame, turntable)


def _render_shard(
    name: str, shard: tuple[int, int], frame: FrameNumbers | None, options: Options
) -> NDArray[Any]:
    image = _worker_scene(name)._render(_with_worker_threads(options), frame, shard=shard)
    pixels: NDArray[Any] = image[_core.shard_mask((image.shape[1], image.shape[0]), shard)]
    return pixels
