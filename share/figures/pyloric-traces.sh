# The driving cell AB, the recording of LP, and the four candidates.
emd-sim pyloric --driver | emd-plot -o "pyloric-traces.$type"
