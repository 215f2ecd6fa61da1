#!/usr/bin/env bash
# Regressions under each law, with no starting values. The data are R's discoveries (World Almanac,
# 1975), MASS's motors (Kalbfleisch and Prentice, 1980) and the clotting times of McCullagh and
# Nelder (1989). Values with many digits are from R 4.2's glm, glm.nb, gamma.shape and survreg.
# shellcheck source=lib.sh
source "$EMD_SOURCE/tests/cli/lib.sh"
xargs -n 1 <<END | awk 'BEGIN { print "year y" } { print 1859 + NR, $1 }' >discoveries
5 3 0 2 0 3 2 3 6 1 2 1 2 1 3 3 3 5 2 4 4 0 2 3 7 12 3 10 9 2 3 7 7 2 3 3 6 2 4 3 5 2 2 4 0
4 2 5 2 3 3 6 5 8 3 6 6 0 5 2 2 2 6 3 4 4 2 2 4 7 5 3 3 0 2 2 2 1 3 4 2 2 1 1 1 2 1 4 4 3 2
1 4 1 1 1 0 0 2 0
END
xargs -n 3 <<END >motors
temp y working
150 8064 1 150 8064 1 150 8064 1 150 8064 1 150 8064 1 150 8064 1 150 8064 1 150 8064 1
150 8064 1 150 8064 1 170 1764 0 170 2772 0 170 3444 0 170 3542 0 170 3780 0 170 4860 0
170 5196 0 170 5448 1 170 5448 1 170 5448 1 190 408 0 190 408 0 190 1344 0 190 1344 0
190 1440 0 190 1680 1 190 1680 1 190 1680 1 190 1680 1 190 1680 1 220 408 0 220 408 0
220 504 0 220 504 0 220 504 0 220 528 1 220 528 1 220 528 1 220 528 1 220 528 1
END
printf '%s %s\n' u y 5 118 10 58 15 42 20 35 30 27 40 25 60 21 80 19 100 18 >clotting
printf '%s %s %s\n' g x y a 1 0 a 2 0 a 3 0 b 4 1 b 5 1 c 6 1 c 7 1 >separated

fit() { emd-fit -y y --print parameters --model "m = $1" "${@:2}"; }
# agrees NAME COLUMN VALUE... <TABLE: the column starts with those values, to a part in 10^5.
agrees() {
    equal "$1" "$(cell "$2" | awk -v wanted="${*:3}" 'BEGIN { n = split(wanted, x) }
        NR <= n { print (($1 / x[NR] - 1) ^ 2 < 1e-10 ? x[NR] : $1) }' | xargs)" "${*:3}"
}

fit 'exp(a + b*year + c*year^2); loss = negbin' discoveries >out
agrees 'counts on a parabola in raw years' value -1491.78468 1.571016734 -0.0004132136343 0.2944799173 <out
agrees 'and their errors' se 350.2369058 0.3672776447 9.627393212e-05 <out
fit 'a + b*year; loss = poisson' discoveries >out
agrees 'the identity link' value 44.110148 -0.0214769039 <out
agrees 'and its errors' se 11.49006095 0.005997884378 <out
fit '1/(a + b*log(u)); loss = gamma' clotting >out
agrees 'the inverse link' value -0.01655438173 0.01534311491 0.04310779172 <out
agrees 'and its errors' se 0.0008084650657 0.0003616847462 <out
fit 'exp(a + b/(temp + 273.2)); loss = weibull' --censored working motors >out
agrees 'censored lifetimes' value -13.35526725 9725.980586 0.3254448386 <out
agrees 'have errors from the observed information' se 1.50072892 696.3940146 0.06837092349 <out

# With no slope, the mean is 3.1 and its error sqrt(3.1 / 100).
fit 'a + b*year; loss = poisson' --bounds b=0: discoveries >out 2>/dev/null
equal 'a fit ends exactly on its bound' "$(cell value parameter=b <out)" 0
agrees 'and the rest is fitted' value 3.1 <out
agrees 'with the errors of a fit that fixes it' se 0.1760681686 <out
agrees 'a bound that is not reached changes nothing' value 44.110148 -0.0214769039 \
    < <(fit 'a + b*year; loss = poisson' --bounds b=-0.03:0,a=0: discoveries)
equal 'counts that vary less than Poisson'"'"'s have a scale of 0' \
    "$(fit 'a; loss = negbin' 2>/dev/null <<<$'y\n4\n5\n5\n6' | cell value parameter=sigma)" 0

refuses 'perfect separation' 1 'perfect separation' fit 'logistic(a + b*x); loss = binomial' separated
refuses 'a level of zero counts' 1 '"a[a]" runs off to a limit, with no best value: the counts' \
    fit 'exp(a[g]); loss = poisson' separated
refuses 'a level that is all censored' 1 '"a[150]" runs off' \
    fit 'exp(a[temp]); loss = weibull' --censored working motors
refuses 'a factor beside a constant' 1 'needs one level fixed' fit 'k + a[temp]' motors
refuses 'an observation outside the support' 1 'the observation is 0' fit 'a; loss = gamma' discoveries

# Least squares would predict less than 0 in the first row.
check 'a scale in proportion to the prediction finds a start' \
    fit 'a + b*x; scale = sigma*prediction' -o out <<<$'x y\n1 1\n2 1.5\n3 2\n4 9\n5 30'

# Level g has the counts g + 1 and g + 3 in turn, so its mean is g + 2, with the variance
# (g + 2) / 3000. So many rows take the normal equations, a sample and threads.
awk 'BEGIN { print "g y"; for (i = 0; i < 120000; i++) print i % 40, i % 40 + (i % 80 < 40 ? 1 : 3) }' >levels
fit 'a[g]; loss = poisson' levels >out 2>/dev/null
agrees 'a large table with many levels' value {2..41} <out
agrees 'and its errors' se 0.02581988897 0.03162277660 0.03651483717 <out
same_on_any_threads 'it' fit 'exp(a[g]); loss = poisson' levels
