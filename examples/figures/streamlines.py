"""Streamlines of a swirling flow around a sphere, colored by speed."""

import numpy as np
import raykiln as rk

seeds = np.concatenate([r * np.exp(2j * np.pi * np.arange(n) / n) for r, n in [(0.15, 12), (0.55, 20)]])
path = [np.column_stack([np.full(len(seeds), -2.0), seeds.real, seeds.imag])]
while (p := path[-1])[:, 0].min() < 1.9:
    r = np.linalg.norm(p, axis=1, keepdims=True)
    velocity = (1, 0, 0) * (1 + 0.5 / r**3) - 1.5 * p[:, :1] * p / r**5 + np.cross((1.2, 0, 0), p)
    path.append(p + 0.01 * velocity * (p[:, :1] < 2))
lines = np.swapaxes(path, 0, 1)
flow = rk.tubes(lines, 0.026, values=np.linalg.norm(np.gradient(lines, axis=1), axis=2), material="plastic")
scene = rk.Scene([flow, {"sphere": {}}], view=(-24, 22), background="white", floor=True, size=(1300, 900))
scene.save("streamlines.png", dpi=300, zoom=0.88, samples=128, adaptive=True)
