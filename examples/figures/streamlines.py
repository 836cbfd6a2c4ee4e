"""Streamlines of a swirling flow around a sphere, colored by speed."""

import numpy as np
import raykiln as rk

seeds = np.concatenate([r * np.exp(2j * np.pi * np.arange(n) / n) for r, n in [(0.12, 10), (0.45, 18), (0.8, 24)]])
lines = [np.column_stack([np.full(len(seeds), -2.6), seeds.real, seeds.imag])]
for p in (lines[-1] for _ in range(620)):
    r = np.linalg.norm(p, axis=1, keepdims=True)
    swirl = np.cross((1.1, 0, 0), p) * np.exp(-(r**2) / 9)
    lines.append(p + 0.01 * ((1, 0, 0) * (1 + 0.5 / r**3) - 1.5 * p[:, :1] * p / r**5 + swirl))
speed = np.linalg.norm(np.gradient(lines, axis=0), axis=2).T
flow = rk.tubes(np.swapaxes(lines, 0, 1), 0.022, values=speed, cmap="viridis")
ball = {"sphere": {"radius": 0.98}, "color": "#ddd"}
rk.Scene([flow, ball], view=(-24, 18), background="white", floor=True, size=(1600, 900)).save("streamlines.png", dpi=300)
