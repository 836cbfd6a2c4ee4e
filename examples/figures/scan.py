"""A laser scan of hilly ground: 600,000 colored points, written as XYZ text and rendered from that file."""

import numpy as np
import raykiln as rk

rng = np.random.default_rng(3)
x, y = np.mgrid[0:900, 0:667].reshape(2, -1) + rng.uniform(-0.4, 0.4, (2, 900 * 667))
waves = rng.normal(size=(90, 2)) * np.geomspace(0.005, 0.16, 90)[:, None]
z = sum((0.7 - abs(np.sin(a * x + b * y + rng.uniform(0, 9)))) / max(np.hypot(a, b), 0.008) ** 1.1 for a, b in waves) / 9
z = np.maximum(z - np.quantile(z, 0.14), 0)
ramp = [(60, 115, 160), (205, 195, 150), (90, 140, 70), (60, 100, 55), (140, 120, 100), (245, 245, 245)]
rgb = [np.interp(z / z.max(), (0, 0.01, 0.08, 0.4, 0.65, 0.9), channel) for channel in zip(*ramp, strict=True)]
np.savetxt("scan.xyz", np.column_stack([x + 500_000, y + 5_200_000, z, *rgb]), "%.2f %.2f %.2f %d %d %d")
rk.Scene("scan.xyz", view=(25, 32), up="z", background="white", size=(1600, 900)).save("scan.png", dpi=300)
