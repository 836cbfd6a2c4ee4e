"""A crystal of 40,000 atoms, cut open and colored by the strain around an inclusion."""

import matplotlib.pyplot as plt
import numpy as np
import raykiln as rk

sites = np.argwhere(np.indices((40, 40, 50)).sum(axis=0) % 2 == 0) - (19.5, 19.5, 24.5)
strain = 4 * np.cos(np.linalg.norm(sites, axis=1) / 3.2) * np.exp(-np.linalg.norm(sites, axis=1) / 45)
atoms = rk.cut(rk.spheres(sites, 0.72, values=strain, cmap="RdBu_r", clim=(-4, 4)), box=[(0, -30, 0), (30, 0, 30)])
load = rk.arrows([(-10, 10, 37), (-10, -10, 37), (10, 10, 37)], [(0, 0, -11)] * 3, "#444", radius=0.6)
figure = [atoms, load, rk.cell([(-20.5, -20.5, -25.5), (20.5, 20.5, 25.5)])]
plt.imshow(rk.render(figure, view=(36, 24), up="z", background="white", size=(1300, 1500)))
plt.colorbar(plt.cm.ScalarMappable(plt.Normalize(-4, 4), "RdBu_r"), ax=plt.gca(), label="Strain (%)", shrink=0.7)
plt.axis("off")
plt.savefig("crystal.png", dpi=300, bbox_inches="tight")
