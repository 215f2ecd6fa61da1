"""The evidence of Planck's law with dynesty, under the prior of emd-criteria, with 1024 live points.

The second argument is dynesty's way to sample: rwalk, as Rene and Longtin ran it, or unif."""
import sys

import dynesty
import numpy

wavelength, radiance = numpy.genfromtxt(sys.argv[1], unpack=True)[:, 1:]
amplitude, exponent = 119.10429723971883 / wavelength**5, 14387.768775039336 / wavelength
low, high = numpy.log([1e-7, 1000]), numpy.log([0.1, 10000])


def log_likelihood(parameters):
    sigma, temperature = parameters
    error = radiance - amplitude / numpy.expm1(exponent / temperature)
    return -error @ error / (2 * sigma**2) - error.size * numpy.log(2 * numpy.pi * sigma**2) / 2


sampler = dynesty.NestedSampler(
    log_likelihood, lambda u: numpy.exp(low + u * (high - low)), 2, nlive=1024,
    sample=sys.argv[2], enlarge=1.25, bootstrap=0, rstate=numpy.random.default_rng(1))
sampler.run_nested(dlogz=0.01, print_progress=False)
print(sampler.results.logz[-1], sampler.results.logzerr[-1], sum(sampler.results.ncall))
