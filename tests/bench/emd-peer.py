"""Print the CPU seconds that emdcmp takes for one path, given two files of losses and c = 0.25.

It draws at its default resolution, and only the drawing is timed.
"""
import sys
import time

import emdcmp
import numpy as np

observed, synthetic = (emdcmp.make_empirical_risk_ppf(np.loadtxt(f, skiprows=1)) for f in sys.argv[1:])
start = time.process_time()
risks = emdcmp.draw_R_samples(observed, synthetic, 0.25, M=32, max_M=32, path_progbar=None)
print((time.process_time() - start) / len(risks))
