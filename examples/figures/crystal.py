"""A crystal of 40,000 atoms, cut open and colored by a strain wave, with a color bar from Matplotlib."""

import matplotlib.pyplot as plt
import numpy as np
import raykiln as rk

sites = np.argwhere(np.indices((40, 40, 50)).sum(axis=0) % 2 == 0) - (19.5, 19.5, 24.5)
strain = 4 * np.cos((r := np.linalg.norm(sites, axis=1)) / 3.2) * np.exp(-r / 45)
atoms = rk.spheres(sites, 0.68, values=strain, cmap="RdBu_r", clim=(-4, 4))
load = rk.arrows([(-11, -11, 37), (-11, 11, 37), (11, 11, 37)], (0, 0, -11), "#555", radius=0.6)
parts = [rk.cut(atoms, box=[(0.5, -30, -0.5), (30, 0.5, 30)]), load, rk.cell((41, 41, 51), sites[0] - 1)]
plt.imshow(rk.render(parts, view=(36, 24), up="z", background="white", size=(900, 1100)))
plt.colorbar(plt.cm.ScalarMappable(plt.Normalize(-4, 4), "RdBu_r"), ax=plt.gca(), label="Strain (%)")
plt.axis("off")
plt.savefig("crystal.png", dpi=300, bbox_inches="tight")
