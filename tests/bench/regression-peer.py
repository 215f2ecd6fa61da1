"""regression-peer.py LAW FILE: statsmodels' fit of the counts y on x1 to x4, with errors."""
import sys

import pandas as pd
import statsmodels.api as sm

law, path = sys.argv[1:]
data = pd.read_csv(path)
design = sm.add_constant(data[["x1", "x2", "x3", "x4"]])
if law == "poisson":
    fit = sm.GLM(data.y, design, family=sm.families.Poisson()).fit()
else:
    fit = sm.NegativeBinomial(data.y, design).fit(disp=False)
print(fit.params, fit.bse)
