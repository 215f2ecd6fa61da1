"""Print the CPU seconds that mackelab/pyloric takes for the triphasic circuit.

Only its compiled loop is timed, at its default step and duration, without Python's start-up.
"""
import time

import numpy as np
from pyloric.simulator import sim_time

STEP, DURATION, AREA = 0.025, 11000, 0.6283e-3
CELLS = [
    [200, 5, 4, 40, 5, 125, 0.01, 0],
    [100, 0, 6, 30, 5, 50, 0.05, 0.02],
    [100, 2.5, 2, 50, 0, 125, 0.05, 0.01],
]
GLUTAMATE, ACETYLCHOLINE = (-70, 40), (-80, 100)
SYNAPSES = [  # from, to, nS
    (0, 1, 3, GLUTAMATE),
    (0, 1, 100, ACETYLCHOLINE),
    (0, 2, 10, GLUTAMATE),
    (0, 2, 1, ACETYLCHOLINE),
    (1, 0, 10, GLUTAMATE),
    (1, 2, 3, GLUTAMATE),
    (2, 1, 10, GLUTAMATE),
]


def seconds():
    t = np.arange(0, DURATION, STEP)
    rows = [[to, source, -1e-6 * g, *kind, -35, 5] for source, to, g, kind in SYNAPSES]
    q10s = [np.ones(n) for n in (7, 7, 8, 7, 4, 1)]
    arguments = (STEP, t, np.zeros((3, len(t))), AREA * np.array(CELLS), np.array(rows), *q10s)
    start = time.process_time()
    sim_time(*arguments, 283, 0, 0, verbose=False)
    return time.process_time() - start


print(min(seconds() for _ in range(5)))
