# The driving cell AB, the recording of LP, and the four candidates.
emd-sim pyloric --seed 246 --driver | emd-plot -o "pyloric-traces.$type"
