"""A wave that spreads through a sheet of 3,600 particles, as a video of 60 frames."""

import numpy as np
import raykiln as rk

x, z = np.indices((60, 60)).reshape(2, -1) - 29.5
r = np.hypot(x, z)
heights = [4.5 * np.exp(-r / 22) * np.cos(r / 2.4 - 2 * np.pi * frame / 60) for frame in range(60)]
frames = [rk.spheres(np.column_stack([x, y, z]), 0.56, values=y, cmap="magma", clim=(-4.5, 3.5)) for y in heights]
rk.animate(frames, "trajectory.mp4", fps=30, view=(35, 32), background="white", floor=True, size=(960, 540))
