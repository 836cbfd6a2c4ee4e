"""A 4f orbital of hydrogen, as two translucent isosurfaces."""

import numpy as np
import raykiln as rk

x, y, z = np.meshgrid(*[np.linspace(-32, 32, 161)] * 3, indexing="ij")
r = np.sqrt(x**2 + y**2 + z**2)
psi = z * (5 * z**2 - 3 * r**2) * np.exp(-r / 4)
grid = {"origin": (-32, -32, -32), "spacing": 0.4, "opacity": 0.6, "material": "plastic"}
lobes = [rk.isosurface(psi, level, color, **grid) for level, color in [(42, "#f0603a"), (-42, "#3a8be8")]]
tips = np.diag([33, 29, 35])
axes = [rk.arrows((0, 0, 0), tips, "#555", radius=0.28), rk.text(["x", "y", "z"], 1.08 * tips, size=4)]
scene = rk.Scene(lobes + axes, view=(125, 16), up="z", background="white", size=(1000, 1000))
scene.save("orbital.png", dpi=300)
