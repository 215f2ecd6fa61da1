"""WAIC and PSIS-LOO of a matrix of log-likelihoods, with pandas and ArviZ."""
import sys
import warnings

import pandas

warnings.simplefilter("ignore")
import arviz

matrix = pandas.read_csv(sys.argv[1]).to_numpy()
data = arviz.from_dict(log_likelihood={"y": matrix[None]})
print(arviz.waic(data).elpd_waic, arviz.loo(data, reff=1).elpd_loo)
