"""A bundle of helices under a translucent molecular surface."""

import numpy as np
import raykiln as rk

helix, step = np.divmod(np.arange(7 * 22), 22)
height = (step - 10.5) * 1.5 * (-1) ** helix + 3 * np.sin(2.3 * helix)
around = (10.5 + 2 * np.cos(2.1 * helix)) * np.exp(1j * (0.85 * helix + height / 42))
around += 2.3 * np.exp(1.745j * step * (-1) ** helix)
chain = np.column_stack([around.real, height, around.imag])
x, y, z = np.meshgrid(*[np.linspace(-28, 28, 140)] * 3, indexing="ij", sparse=True)
density = sum(np.exp(-((x - a) ** 2) / 5) * np.exp(-((y - b) ** 2) / 5) * np.exp(-((z - c) ** 2) / 5) for a, b, c in chain)
surface = rk.isosurface(density, 0.2, "#cfe0f0", origin=(-28, -28, -28), spacing=56 / 139, opacity=0.22)
backbone = rk.tubes(chain, 0.7, values=np.arange(len(chain)), cmap="turbo", smooth=True)
rk.Scene([backbone, surface], view=(20, 28), background="white", size=(1200, 1200)).save("protein.png", dpi=300)
