"""A laser scan of mountains: 490,000 colored points, written as XYZ text and rendered from that file."""

import numpy as np
import raykiln as rk

rng = np.random.default_rng(3)
x, y = np.indices((700, 700)).reshape(2, -1) + rng.uniform(-0.3, 0.3, (2, 700 * 700))
waves = np.geomspace(0.006, 0.25, 70) * np.exp(1j * rng.uniform(0, 7, 70))
z = sum((1 - abs(np.sin(k.real * x + k.imag * y + rng.uniform(0, 7)))) / abs(k) / 4.5 for k in waves)
z = np.maximum(z - np.quantile(z, 0.14), 0)
ramp = np.array([(70, 130, 180), (215, 205, 160), (110, 160, 80), (70, 115, 60), (160, 140, 115), (250,) * 3])
rgb = [np.interp(z / z.max(), (0, 0.01, 0.08, 0.35, 0.6, 0.85), channel) for channel in ramp.T]
np.savetxt("scan.xyz", np.column_stack([x + 5e5, y + 5.2e6, z, *rgb]), "%.2f %.2f %.2f %d %d %d")
rk.Scene("scan.xyz", view=(25, 35), background="white", size=(1300, 900)).save("scan.png", dpi=300)
