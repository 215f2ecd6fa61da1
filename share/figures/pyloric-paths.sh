# Random quantile functions at three values of c.
emd-sim pyloric --seed 246 | emd-loss | emd-bemd -c 2^-4,1,2^4 --res 8 --print paths --paths 20 |
    emd-plot -o "pyloric-paths.$type"
