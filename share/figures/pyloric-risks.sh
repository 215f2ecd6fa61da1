# The distributions of R, and the matrix of B.
emd-sim pyloric --seed 246 | emd-loss | emd-bemd --print samples --paths 100000 | emd-plot -o "pyloric-risks.$type"
emd-sim pyloric --seed 246 | emd-loss | emd-bemd --print pairs | emd-plot -o "pyloric-matrix.$type"
