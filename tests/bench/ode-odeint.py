"""The evidence of the SIR model by dynesty and SciPy's odeint, as emd-criteria computes it."""
import sys

import dynesty
import numpy
from scipy.integrate import odeint
from scipy.special import gammaln

day, in_bed = numpy.loadtxt(sys.argv[1], delimiter=",", skiprows=1, unpack=True)
times = numpy.concatenate([[0], day])
constant = gammaln(in_bed + 1).sum()
low, high = numpy.array([0.5, 0.1]), numpy.array([5, 1])


def rates(y, _, b, g):
    infections = b * y[0] * y[1] / 763
    return -infections, infections - g * y[1]


def log_likelihood(parameters):
    mean = odeint(rates, [762, 1], times, args=tuple(parameters), rtol=1e-8, atol=1e-8)[1:, 1]
    return in_bed @ numpy.log(mean) - mean.sum() - constant


sampler = dynesty.NestedSampler(
    log_likelihood, lambda u: low + u * (high - low), 2, nlive=1024,
    sample="unif", enlarge=1.25, bootstrap=0, rstate=numpy.random.default_rng(1))
sampler.run_nested(dlogz=0.01, print_progress=False)
print(sampler.results.logz[-1], sampler.results.logzerr[-1], sum(sampler.results.ncall))
