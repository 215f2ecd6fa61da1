# Every law through emd-loss, emd-bemd and emd-criteria. The expected values are from R 4.2: the
# means of dpois, dnbinom, dbinom, dgamma, dlnorm, dweibull and pweibull; lgamma, pgamma, lbeta and
# integrate for the evidences; and survreg on lung.
source "$EMD_SOURCE/tests/cli/lib.sh"

cat >six.csv <<'END'
y,t,n,out,half,m,m.scale,p,bare
3,4,10,0,a,4,0.5,0.3,4
9,10,12,1,a,8,0.25,0.7,8
0,1,5,0,a,1,1,0.1,1
12,13,20,0,b,11,0.5,0.5,11
7,8,9,1,b,8,0.2,0.8,8
20,21,25,0,b,17,0.3,0.75,17
END
printf 'observed,m\n1,0\n0,0\n1,0.5\n' >sure.csv
cut -d , -f 1-3,6,9 six.csv | sed '1s/.*/y,t,n,m[y],m[t]/' >two.csv

losses() { emd-loss --synthetic-count 100 "$@" 2>/dev/null; }
risk() { losses "$@" | cell loss source=observed | awk '{ sum += $1 } END { printf "%.10f", sum / NR }'; }
models() { losses "$@" | cell model | uniq | xargs; }
value() { emd-criteria --print values --only "$1" "${@:2}" 2>/dev/null | cell value; }

while read -r expected options; do
    read -ra words <<<"$options"
    near "$options" "$(risk "${words[@]}" six.csv)" "$expected" 1e-8
done <<'END'
12.4879386267 -y y --models m
1.9287702270 -y y --models m --loss poisson
2.1405972277 -y y --models m --loss negbin
2.3520787614 -y y --models m --loss negbin --scale 0.5
2.0346837274 -y y --models bare,m --loss poisson,negbin
1.3995736246 -y y --models p --loss binomial --trials n
5.9022991502 -y y --models p --loss binomial --trials 25
2.0332276646 -y t --models m --loss gamma
2.0012745190 -y t --models m --loss lognormal
2.1202345012 -y t --models m --loss weibull
2.0379478086 -y t --models m --loss weibull --censored out
1.6095989219 -y t --models bare --loss weibull --censored out
END
near 'a wrong certainty is clipped' "$(risk --loss binomial --clip 0.01 sure.csv)" 1.7694559008 1e-9
equal 'a scale is no model' "$(cut -d , -f 1,6,7 six.csv | models -y y)" m
equal 'nor are trials' "$(cut -d , -f 1,3,8 six.csv | models -y y --rename n=trials --loss binomial)" p
equal 'whole counts far from the data are' \
    "$(printf 'observed,m\n0,7\n1,9\n2,7\n0,8\n1,9\n3,6\n' | models --loss poisson)" m

near 'outputs add up, each at its own scale' "$(risk -y y,t two.csv)" 3.9546731772 1e-9
near 'the baseline has a level for each' "$(emd-loss -y y,n --rename 'm[t]=m[n]' --baseline two.csv 2>/dev/null |
    cell loss source=observed model=constant | awk '{ sum += $1 } END { print sum / NR }')" 6.62591 1e-5
emd-loss -y y,t --scale 1 two.csv 2>/dev/null | cell loss source=synthetic >sums
near 'their median is that of a chi-square' "$(sed -n 6000p sums)" 2.530941 0.002
near 'and so is their extreme' "$(tail -n 1 sums)" 11.230622 0.2

refuses 'a negative count' 1 ':3: model "m"' emd-loss -y y --models m --loss poisson < <(sed '3s/^9/-9/' six.csv)
refuses 'a fractional one' 1 ':3: model "m"' emd-loss -y y --models m --loss negbin < <(sed '3s/^9/9.5/' six.csv)
refuses 'too many successes' 1 'six.csv:2: model "p"' emd-loss -y y --models p --loss binomial six.csv
refuses 'a wrong certainty' 1 '--clip' emd-loss --loss binomial sure.csv
refuses 'no probability' 1 'six.csv:2: model "m"' emd-loss -y y --models m --loss binomial --trials n six.csv
refuses 'a mark of 10' 1 'six.csv:2:' emd-loss -y t --models m --censored n six.csv

mixed='cannot be compared'
losses -y y --models m six.csv >density.tsv
losses -y y --models bare --loss poisson six.csv >mass.tsv
refuses 'a density beside a mass' 1 "$mixed" emd-loss -y y --models m,bare --loss gaussian,poisson six.csv
refuses 'in joined losses' 1 "$mixed" emd-bemd < <(cat density.tsv mass.tsv)
refuses 'in joined quantiles' 1 "$mixed" emd-bemd < <(emd-ppf density.tsv && emd-ppf mass.tsv)
refuses 'in fitted models' 1 "$mixed" emd-criteria -y y -m 'a = mu' -m 'b = mu; loss = poisson' six.csv

near 'the Poisson evidence' "$(value log_evidence -y y -m 'a = mu; loss = poisson' --prior 'mu=uniform(0,30)' six.csv)" -29.6047 0.15
near 'the binomial evidence, with a factor' \
    "$(value log_evidence -y y -m 'a = q[half]' --loss binomial --trials n --prior 'q=uniform(0,1)' six.csv)" -17.4107 0.15
near 'the evidence under censoring' \
    "$(value log_evidence -y t -m 'a = mu' --loss weibull --fix sigma=1 --censored out --prior 'mu=lognormal(2,1)' six.csv)" -15.6498 0.1
near 'the binomial risk' "$(value risk -y y -m 'a = q' --loss binomial --trials n --test six.csv six.csv)" 2.8337364 1e-6
near 'the risk of two outputs' "$(value risk -y y,n -m 'a = u, v' --test six.csv six.csv)" 6.6259133 1e-6
near 'a fit passes on its trials' "$(emd-fit -y y -m 'a = q' --loss binomial --trials n six.csv | risk --in-sample)" 2.8337364 1e-6
near 'its outputs' "$(emd-fit -y y,n -m 'a = u, v' six.csv | risk --in-sample)" 6.6259133 1e-6
near 'and its censoring' "$(emd-fit -y t -m 'a = bare' --loss weibull --censored out six.csv | risk --in-sample)" 1.6095989 1e-6

emd-fit -y time --censored alive -m 'w = exp(a + b*age); loss = weibull' "$examples/lung.csv" >fit.tsv
near 'AIC from a table of emd-fit' "$(value aic fit.tsv)" 2309.787704 1e-5
columns fit.tsv alive time w | sed '1i alive\tobserved\tw' >bare.tsv
near 'AIC from bare predictions' "$(value aic --loss weibull --censored alive --parameters 3 bare.tsv)" 2309.787704 1e-5
near 'their risk' "$(value risk --loss weibull --censored alive bare.tsv)" 5.05216602 1e-7
refuses 'AIC without a count' 2 'need --parameters' emd-criteria --only aic bare.tsv
refuses 'LOO without draws' 2 'more than predictions' emd-criteria --only elpd_loo bare.tsv
