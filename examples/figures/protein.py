"""A chain of seven helices under a translucent molecular surface."""

import numpy as np
import raykiln as rk

helix, step = np.divmod(np.arange(7 * 22), 22)
height = (step - 10.5) * 1.5 * (-1) ** helix + 3 * np.sin(2.3 * helix)
axis = (10.5 + 2 * np.cos(2.1 * helix)) * np.exp(1j * (0.85 * helix + height / 42))
around = axis + 2.3 * np.exp(1.745j * step * (-1) ** helix)
chain = np.column_stack([around.real, height, around.imag])
gaussians = np.exp(-((np.linspace(-28, 28, 141) - chain.T[..., None]) ** 2) / 5)
density = np.einsum("ai,aj,ak->ijk", *gaussians, optimize=True)
surface = rk.isosurface(density, 0.2, "#bcdcff", origin=(-28, -28, -28), spacing=0.4, opacity=0.2)
backbone = rk.tubes(chain, 0.75, values=np.arange(len(chain)), cmap="turbo", clim=(-20, 165), smooth=True)
rk.Scene([backbone, surface], view=(20, 28), background="white", size=(900, 900)).save("protein.png", dpi=300)
