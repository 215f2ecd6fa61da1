# Each candidate's observed and synthetic losses, and the discrepancy between them.
emd-sim pyloric --seed 246 | emd-loss | emd-ppf | emd-plot -o "pyloric-quantiles.$type"
