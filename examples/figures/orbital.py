"""The 4f orbital of hydrogen with m = 0, as two translucent isosurfaces."""

import numpy as np
import raykiln as rk

x, y, z = np.meshgrid(*[np.linspace(-36, 36, 160)] * 3, indexing="ij")
r = np.sqrt(x**2 + y**2 + z**2)
psi = z * (5 * z**2 - 3 * r**2) * np.exp(-r / 4)
grid = {"origin": (-36, -36, -36), "spacing": 72 / 159, "opacity": 0.6, "material": "plastic"}
lobes = [rk.isosurface(psi, level, color, **grid) for level, color in [(42, "#e8552d"), (-42, "#2b7bd6")]]
axes = rk.arrows((0, 0, 0), 36 * np.eye(3), "#444", radius=0.28)
names = rk.text(["x", "y", "z"], 38.5 * np.eye(3), size=3.5)
scene = rk.Scene([*lobes, axes, names], view=(125, 16), up="z", background="white", size=(1200, 1200))
scene.save("orbital.png", dpi=300)
