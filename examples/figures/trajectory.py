"""A wave that spreads through a sheet of 2,500 particles, as a video of 60 frames."""

import numpy as np
import raykiln as rk

x, z = np.indices((50, 50)).reshape(2, -1) - 24.5
r = np.hypot(x, z)
heights = [4 * np.exp(-r / 20) * np.cos(r / 2.2 - 2 * np.pi * frame / 60) for frame in range(60)]
frames = [rk.spheres(np.c_[x, y, z], 0.58, values=y, cmap="magma", clim=(-4.5, 3)) for y in heights]
rk.animate(frames, "trajectory.mp4", fps=30, view=(35, 32), background="white", size=(800, 450), samples=16)
