#!/usr/bin/env bash
# emd-fit's intervals, covariance and predictions of new rows. Values are R's: confint() of lm()
# and nls(); for glm(), uniroot() on the deviance with an offset, which confint() interpolates;
# predict() with se.fit, on the link's scale. The small cases have closed forms.
# shellcheck source=lib.sh
source "$EMD_SOURCE/tests/cli/lib.sh"
cars=(-y dist --model 'm = a + b*speed' "$data/fit/cars.csv")
enzyme=(-y rate --model 'm = Vm[state]*conc/(K + conc)' "$data/fit/puromycin.csv")

# limits NAME PARAMETER LOW HIGH TOLERANCE, in the table `fit`.
limits() {
    near "$1, low" "$(cell low "parameter=$2" <fit)" "$3" "$5"
    near "$1, high" "$(cell high "parameter=$2" <fit)" "$4" "$5"
}
fit() { emd-fit --print parameters "$@" >fit 2>messages; }

fit "${cars[@]}"
limits 'a line' b 3.096964328 4.767853190 1e-6
check 'needs no remark' test ! -s messages
check 'its figure names the level' grep -q '95.045 interval' <(emd-plot --script fit)
fit "${cars[@]}" --level 0.9
limits 'another level' a -28.914514271 -6.243675510 1e-5
fit "${enzyme[@]}"
limits 'a factor' 'Vm[treated]' 196.3938 221.5090 2e-3
limits 'a skewed profile' K 0.04599081 0.07234273 3e-6

# Without a row, one level has only zeros and one is separated.
printf '%s\n' g,x,y A,1,0 A,2,0 A,3,0 A,4,3 B,1,4 B,2,7 B,3,2 B,4,5 >counts.csv
printf '%s\n' x,y 1,0 2,0 3,0 4,1 5,0 6,1 7,1 8,1 >binary.csv
fit -y y --model 'm = logistic(a + b*x); loss = binomial' binary.csv
limits 'a logistic slope' b 0.1857380 4.1875862 1e-5
fit -y y --model 'm = a[g]; loss = poisson' counts.csv
limits 'a mean count' 'a[A]' 0.18651626 1.94482159 1e-6

printf '%s\n' x,y 1,1.2 2,1.7 3,3.3 4,3.4 5,4.6 >straight.csv
fit -y y --model 'm = V*x/(K + x)' straight.csv
equal 'a curve that may never level off' "$(cell high parameter=K <fit)" Inf
near 'and whose other branch fits too' "$(cell low parameter=K <fit)" 2.22841606 1e-5
check 'is remarked on' grep -q 'the data set no upper limit on "K"' messages
check 'and drawn so' grep -q 'no upper limit' <(emd-plot --script fit)
fit "${cars[@]}" --bounds b=3.5:
limits 'a bound' b 3.5 4.767853190 1e-6
check 'is remarked on' grep -q 'the lower limit of "b", 3.5, is set by its bound' messages
# The likelihood has its maxima at the outer roots of 4 a^3 - 2 a + 0.2.
fit -y y --model 'm = a^2*x + a*(1 - x)' --start a=0.6 --scale 1 <<<$'x y\n1 1\n0 -0.1'
near 'a higher maximum than the start leads to' "$(cell value parameter=a <fit)" -0.752618572 1e-6

awk 'BEGIN { print "y"; for (i = 0; i < 10002; i++) print i % 2 }' >many.csv
fit -y y --model 'm = p; loss = binomial' many.csv
limits "Wald's limits for many rows" p 0.49020116 0.50979884 1e-8
check 'are remarked on' grep -q "Wald's limits" messages
fit -y y --model 'm = p; loss = binomial' --profile many.csv
limits 'unless a profile is asked for' p 0.49020210 0.50979790 1e-8
emd-sim blackbody -L 2000 >spectrum.tsv
same_on_any_threads 'profiles' emd-fit --model planck --print parameters spectrum.tsv

emd-fit "${cars[@]}" --model 'flat = c' --print covariance >matrix
equal 'the covariance has a column for each parameter' "$(rows matrix | head -n 1 | xargs)" 'model parameter a b sigma c'
near 'a covariance' "$(cell a model=m parameter=b <matrix)" -2.658823361 1e-8

# bands FORMAT ROWS OPTION...: the five columns of the last model, for the last row.
bands() {
    emd-fit --predict <(printf '%b\n' "$2") "${@:3}" | rows - | tail -n 1 |
        awk -v format="$1" '{ for (i = NF - 4; i <= NF; i++) printf format "\n", $i }' | xargs
}
equal 'a line at a new row' "$(bands %.6f 'speed\n30' "${cars[@]}")" \
    '100.393168 87.435427 113.350908 66.865293 133.921042'
# 4.5 exp(+-1.96 / sqrt(18)); the ends for a new count are those of 4 million simulated ones.
equal 'a count' "$(bands %.5g 'g\nB' -y y --model 'm = a[g]; loss = poisson' counts.csv)" '4.5 2.8352 7.1424 1 10'
equal 'a probability' "$(bands %.4g 'x\n10' -y y --model 'm = logistic(a + b*x); loss = binomial' binary.csv)" '0.9991 0.07676 1 0 1'
equal 'a curve with nothing to fit needs no data' \
    "$(bands %.6g 'x,n\n0,20' --model 'm = logistic(b*x); loss = binomial; trials = n' --fix b=1 </dev/null)" \
    '0.5 0.5 0.5 6 14'
equal 'a cubic in raw years keeps its digits' \
    "$(bands %.4f 'year\n2000' --model 'm = a + b*year + c*year^2 + d*year^3' "$EMD_SOURCE/share/examples/co2.csv")" '366.9754 365.8566 368.0942 362.6800 371.2708'
equal 'several outputs' \
    "$(emd-fit -y x,y --model 'm = a, b' --predict <(printf 'id\n1\n') straight.csv | rows - | head -n 1 | cut -f 2,3,7,11 | xargs)" \
    'm[x] m[x].low m[y] m[y].new_high'
printf 'state,conc\ntreated,1\nboiled,1\n' >new.csv
refuses 'a level that was not fitted' 1 'new.csv:3' emd-fit "${enzyme[@]}" --predict new.csv
printf 'x\n1\n-1\n' >new.csv
refuses 'a row where the model is undefined' 1 'new.csv:3: model "m": it has no finite prediction' \
    emd-fit -y y --model 'm = a*sqrt(x)' --predict new.csv straight.csv
refuses 'a level in percent' 2 'below 1' emd-fit "${cars[@]}" --print parameters --level 95

# Held-out predictions. A level's mean without a row is exact, unless that leaves only zeros: then
# one step divides the mean, 3/4, by e.
held_out() { emd-fit "$@" | cell m.held_out | awk '{ printf "%.4f\n", $1 }' | xargs; }
equal 'a level left with only zeros' "$(held_out -y y --model 'm = exp(a[g]); loss = poisson' counts.csv)" \
    '1.0000 1.0000 1.0000 0.2759 4.6667 3.6667 5.3333 4.3333'
equal 'however it is written' "$(held_out -y y --model 'm = a[g]; loss = poisson' counts.csv)" \
    '1.0000 1.0000 1.0000 0.2759 4.6667 3.6667 5.3333 4.3333'
equal 'rows that alone prevent separation' "$(held_out -y y --model 'm = logistic(a + b*x); loss = binomial' binary.csv)" '0.0126 0.0507 0.1889 0.1091 0.8909 0.8111 0.9493 0.9874'
