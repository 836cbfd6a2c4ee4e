"""Renders the scenes of the path-tracing benchmark with Mitsuba 3, OSPRay 3 and Cycles.

Every peer uses a box filter, no clamping and no denoiser. Their libraries clash, so a process may load only one.
"""

import ctypes
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike
from path_scenes import DEPTH, GLASS_IOR, SIZE, Mesh, Part, Scene, Spheres, Triple
from scenes import Array, binary_ply
from worlds import unit


class Peer:
    """A path tracer. Its constructor raises ImportError or OSError if it is not installed."""

    def load(self, scene: Scene) -> str | None:
        """Loads a scene, or returns the reason that it cannot."""
        raise NotImplementedError

    def draw(self, samples: int, roulette: int) -> tuple[Array, float]:
        """Returns an image and its render time. Russian roulette starts at the bounce `roulette`."""
        raise NotImplementedError


def timed(work: Callable[[], Any]) -> tuple[Any, float]:
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def read_exr(path: Path) -> Array:
    import OpenEXR

    (layer,) = OpenEXR.File(str(path)).channels().values()
    return np.array(layer.pixels[..., :3], np.float32)


def homogeneous(matrix: Array) -> Any:
    return np.vstack([matrix, [0, 0, 0, 1]]).tolist()


class Mitsuba(Peer):
    """Mitsuba's vectorized CPU variant."""

    MAX_SHAPES = 1000

    def __init__(self) -> None:
        import mitsuba

        mitsuba.set_variant("llvm_ad_rgb")
        self.api = mitsuba

    @staticmethod
    def rgb(color: Triple) -> dict[str, Any]:
        return {"type": "rgb", "value": list(map(float, color))}

    def bsdf(self, part: Part) -> dict[str, Any]:
        match part.material:
            case "matte":
                return {"type": "twosided", "side": {"type": "diffuse", "reflectance": self.rgb(part.color)}}
            case "mirror":
                return {"type": "conductor", "specular_reflectance": self.rgb(part.color)}
            case "glass":
                return {"type": "dielectric", "int_ior": GLASS_IOR, "ext_ior": 1.0}
            case "emitter":
                return {"type": "diffuse", "reflectance": self.rgb((0, 0, 0))}

    def objects(self, part: Part, name: str, folder: Path) -> dict[str, Any]:
        objects = {f"{name}_bsdf": self.bsdf(part)}
        surface: dict[str, Any] = {"bsdf": {"type": "ref", "id": f"{name}_bsdf"}}
        if part.material == "emitter":
            surface["emitter"] = {"type": "area", "radiance": self.rgb(part.color)}
        if isinstance(part, Spheres):
            for index, (*center, radius) in enumerate(part.rows.tolist()):
                objects[f"{name}_{index}"] = {"type": "sphere", "center": center, "radius": radius, **surface}
            return objects
        path = folder / f"{name}.ply"
        path.write_bytes(binary_ply(part.vertices, part.faces))
        mesh = {"type": "ply", "filename": str(path), "face_normals": True, **surface}
        if part.placements is None:
            return objects | {name: mesh}
        objects[name] = {"type": "shapegroup", "mesh": mesh}
        for index, matrix in enumerate(part.placements):
            objects[f"{name}_{index}"] = {
                "type": "instance",
                "of": {"type": "ref", "id": name},
                "to_world": self.api.ScalarTransform4f(homogeneous(matrix)),
            }
        return objects

    def load(self, scene: Scene) -> str | None:
        tables = (part.rows if isinstance(part, Spheres) else part.placements for part in scene.parts)
        if sum(len(table) for table in tables if table is not None) > self.MAX_SHAPES:
            return "it takes minutes to compile so many shapes"
        camera = {
            "type": "perspective",
            "fov": scene.fov,
            "fov_axis": "y",
            "far_clip": 1e5,
            "to_world": self.api.ScalarTransform4f().look_at(scene.eye, scene.at, [0, 1, 0]),
            "sampler": {"type": "multijitter"},
            "film": {"type": "hdrfilm", "width": SIZE[0], "height": SIZE[1], "rfilter": {"type": "box"}},
        }
        world = {"type": "scene", "camera": camera}
        if any(scene.sky):
            world["sky"] = {"type": "constant", "radiance": self.rgb(scene.sky)}
        with tempfile.TemporaryDirectory() as folder:
            for number, part in enumerate(scene.parts):
                world |= self.objects(part, f"part{number}", Path(folder))
            self.world = self.api.load_dict(world)
        return None

    def draw(self, samples: int, roulette: int) -> tuple[Array, float]:
        integrator = self.api.load_dict({"type": "path", "max_depth": DEPTH + 2, "rr_depth": roulette})
        # The conversion to an array is timed, because Mitsuba evaluates lazily.
        return timed(
            lambda: np.array(self.api.render(self.world, integrator=integrator, spp=samples))[..., :3]
        )


# These are values of the enumerations in OSPEnums.h.
INT, UINT, VEC3UI, FLOAT, VEC3F, AFFINE3F = 4000, 4500, 4502, 6000, 6002, 12003
OBJECT, DATA = 0x8000000, 0x8000064
MODEL, INSTANCE, LIGHT, MATERIAL = DATA + 4, DATA + 8, DATA + 9, DATA + 10
BOX_FILTER, RGBA32F, COLOR_CHANNEL, TASK_FINISHED = 1, 3, 1, 100_000

Handle = ctypes.c_void_p
Parameter = tuple[int, Any]


class Ospray(Peer):
    """OSPRay's path tracer, through its C interface."""

    def __init__(self, prefix: Path) -> None:
        self.library = ctypes.CDLL(str(prefix / "lib/libospray.so.3"), ctypes.RTLD_GLOBAL)
        # OSPRay shares these arrays without copying them, so they must stay alive.
        self.arrays: list[Array] = []
        if self.library.ospInit(None, None):
            raise OSError("OSPRay cannot start its CPU device")

    def call(self, name: str, *arguments: object) -> Handle:
        function = getattr(self.library, "osp" + name)
        function.restype = Handle
        return Handle(function(*(it.encode() if isinstance(it, str) else it for it in arguments)))

    def data(self, values: ArrayLike, kind: int, dtype: DTypeLike) -> Parameter:
        array = np.ascontiguousarray(values, dtype)
        self.arrays.append(array)
        sizes = map(ctypes.c_int64, (len(array), 0, 1, 0, 1, 0))
        return DATA, self.call("NewSharedData", Handle(array.ctypes.data), kind, *sizes, None, None)

    def handles(self, items: Sequence[Handle], kind: int) -> Parameter:
        return self.data([item.value or 0 for item in items], kind, np.uint64)

    def new(self, name: str, /, *arguments: object, **parameters: Parameter) -> Handle:
        """Creates and commits an object. An underscore in a parameter's name stands for a dot."""
        handle = self.call("New" + name, *arguments)
        for key, (kind, value) in parameters.items():
            dtype = "u8" if kind >= OBJECT else "f4" if kind >= FLOAT else "i4"
            held = np.array(value.value if kind >= OBJECT else value, dtype, order="C")
            self.call("SetParam", handle, key.replace("_", "."), kind, Handle(held.ctypes.data))
        self.call("Commit", handle)
        return handle

    def material(self, part: Part) -> Handle:
        color = VEC3F, part.color
        match part.material:
            case "matte":
                return self.new("Material", "obj", kd=color)
            case "mirror":
                return self.new("Material", "alloy", color=color, edgeColor=color, roughness=(FLOAT, 0))
            case "glass":
                return self.new("Material", "glass", eta=(FLOAT, GLASS_IOR))
            case "emitter":
                return self.new("Material", "luminous", color=color, transparency=(FLOAT, 0))

    def geometry(self, part: Part) -> Handle:
        if isinstance(part, Mesh):
            vertices, faces = self.data(part.vertices, VEC3F, "f4"), self.data(part.faces, VEC3UI, "u4")
            return self.new("Geometry", "mesh", vertex_position=vertices, index=faces)
        centers, radii = self.data(part.rows[:, :3], VEC3F, "f4"), self.data(part.rows[:, 3], FLOAT, "f4")
        return self.new("Geometry", "sphere", sphere_position=centers, sphere_radius=radii)

    def load(self, scene: Scene) -> None:
        instances, plain = [], []
        for part in scene.parts:
            model = self.new("GeometricModel", self.geometry(part), material=(MATERIAL, self.material(part)))
            if isinstance(part, Mesh) and part.placements is not None:
                group = self.new("Group", geometry=self.handles([model], MODEL))
                instances += [
                    self.new("Instance", group, transform=(AFFINE3F, it.T)) for it in part.placements
                ]
            else:
                plain.append(model)
        instances.append(self.new("Instance", self.new("Group", geometry=self.handles(plain, MODEL))))
        contents = {"instance": self.handles(instances, INSTANCE)}
        if any(scene.sky):
            contents["light"] = self.handles([self.new("Light", "ambient", color=(VEC3F, scene.sky))], LIGHT)
        self.world = self.new("World", **contents)
        self.camera = self.new(
            "Camera",
            "perspective",
            position=(VEC3F, scene.eye),
            direction=(VEC3F, np.subtract(scene.at, scene.eye)),
            up=(VEC3F, (0, 1, 0)),
            fovy=(FLOAT, scene.fov),
            aspect=(FLOAT, SIZE[0] / SIZE[1]),
        )

    def draw(self, samples: int, roulette: int) -> tuple[Array, float]:
        renderer = self.new(
            "Renderer",
            "pathtracer",
            pixelSamples=(INT, samples),
            pixelFilter=(UINT, BOX_FILTER),
            lightSamples=(INT, 1),
            maxPathLength=(INT, DEPTH + 1),
            maxScatteringEvents=(INT, DEPTH + 1),
            roulettePathLength=(INT, roulette),
        )
        frame = self.new("FrameBuffer", *SIZE, RGBA32F, COLOR_CHANNEL)
        job = frame, renderer, self.camera, self.world
        _, seconds = timed(lambda: self.call("Wait", self.call("RenderFrame", *job), TASK_FINISHED))
        pixels = ctypes.cast(
            self.call("MapFrameBuffer", frame, COLOR_CHANNEL), ctypes.POINTER(ctypes.c_float)
        )
        return np.ctypeslib.as_array(pixels, (SIZE[1], SIZE[0], 4))[::-1, :, :3].copy(), seconds


class Cycles(Peer):
    """Blender's path tracer."""

    def __init__(self) -> None:
        import bpy

        bpy.ops.wm.read_factory_settings(use_empty=True)
        self.api, self.stage = bpy, bpy.context.scene

    def add(self, content: Any, matrix: Array | None = None) -> Any:
        from mathutils import Matrix

        thing = self.api.data.objects.new("object", content)
        self.stage.collection.objects.link(thing)
        if matrix is not None:
            thing.matrix_world = Matrix(homogeneous(matrix))
        return thing

    def material(self, part: Part) -> Any:
        kinds = {
            "matte": "BsdfDiffuse",
            "mirror": "BsdfAnisotropic",
            "glass": "BsdfGlass",
            "emitter": "Emission",
        }
        material = self.api.data.materials.new("material")
        tree = material.node_tree
        node = tree.nodes.new("ShaderNode" + kinds[part.material])
        node.inputs["Color"].default_value = (*part.color, 1)
        if part.material in ("mirror", "glass"):
            node.inputs["Roughness"].default_value = 0
        if part.material == "glass":
            node.inputs["IOR"].default_value = GLASS_IOR
        tree.links.new(node.outputs[0], tree.nodes["Material Output"].inputs[0])
        return material

    def add_mesh(self, part: Mesh) -> None:
        mesh = self.api.data.meshes.new("mesh")
        mesh.from_pydata(part.vertices.tolist(), [], part.faces.tolist())
        mesh.materials.append(self.material(part))
        for matrix in [None] if part.placements is None else part.placements:
            self.add(mesh, matrix)

    def add_lamps(self, part: Spheres) -> None:
        for *center, radius in part.rows.tolist():
            light = self.api.data.lights.new("lamp", "POINT")
            light.color = np.divide(part.color, max(part.color))
            light.shadow_soft_size, light.use_soft_falloff = radius, False
            light.energy = max(part.color) * 4 * np.pi**2 * radius**2
            lamp = self.add(light)
            lamp.location, lamp.visible_camera = center, True

    def add_glass(self, part: Spheres) -> None:
        """Adds spheres as fine meshes, because the spheres of a point cloud have no inside."""
        self.api.ops.mesh.primitive_ico_sphere_add(subdivisions=6, radius=1)
        self.api.ops.object.shade_smooth()
        mesh = self.api.context.object.data
        mesh.materials.append(self.material(part))
        self.api.data.objects.remove(self.api.context.object)
        # A few spheres get their own meshes, which Cycles traces without a transform. More are instances.
        for *center, radius in part.rows.tolist():
            self.add(mesh.copy() if len(part.rows) <= 8 else mesh, np.c_[radius * np.eye(3), center])

    def add_points(self, part: Spheres) -> None:
        centers = self.api.data.meshes.new("centers")
        centers.from_pydata(part.rows[:, :3].tolist(), [], [])
        centers.attributes.new("radius", "FLOAT", "POINT").data.foreach_set("value", part.rows[:, 3].copy())
        self.api.ops.object.select_all(action="DESELECT")
        self.api.context.view_layer.objects.active = self.add(centers)
        self.api.context.object.select_set(True)
        self.api.ops.object.convert(target="POINTCLOUD")
        self.api.context.object.data.materials.append(self.material(part))

    def load(self, scene: Scene) -> None:
        for part in scene.parts:
            if isinstance(part, Mesh):
                self.add_mesh(part)
            elif part.material == "emitter":
                self.add_lamps(part)
            elif part.material == "glass":
                self.add_glass(part)
            else:
                self.add_points(part)
        self.stage.world = self.api.data.worlds.new("sky")
        self.stage.world.node_tree.nodes["Background"].inputs[0].default_value = (*scene.sky, 1)

        lens = self.api.data.cameras.new("camera")
        lens.sensor_fit, lens.clip_end = "VERTICAL", 1e5
        lens.angle_y = np.radians(scene.fov)
        back = unit(np.subtract(scene.eye, scene.at))
        right = unit(np.cross([0, 1, 0], back))
        self.stage.camera = self.add(lens, np.c_[right, np.cross(back, right), back, scene.eye])

        render, cycles = self.stage.render, self.stage.cycles
        render.engine, render.use_persistent_data = "CYCLES", True
        render.resolution_x, render.resolution_y = SIZE
        render.image_settings.file_format = "OPEN_EXR"
        cycles.use_denoising = cycles.use_adaptive_sampling = False
        cycles.sample_clamp_indirect = cycles.blur_glossy = cycles.light_sampling_threshold = 0
        cycles.pixel_filter_type = "BOX"
        # The light tree is for scenes with many lamps or many emissive triangles.
        triangles = sum(
            len(it.faces) for it in scene.parts if isinstance(it, Mesh) and it.material == "emitter"
        )
        cycles.use_light_tree = len(self.api.data.lights) > 8 or triangles > 100
        for kind in "max", "diffuse", "glossy", "transmission":
            setattr(cycles, f"{kind}_bounces", DEPTH)

    def draw(self, samples: int, roulette: int) -> tuple[Array, float]:
        self.stage.cycles.samples, self.stage.cycles.min_light_bounces = samples, roulette - 1
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "image.exr")
            self.stage.render.filepath = str(path)
            _, seconds = timed(lambda: self.api.ops.render.render(write_still=True))
            return read_exr(path), seconds
