# The gamma, lognormal, Weibull and uniform laws, and censoring, from the fit to the verdict.
# Expected values are from R 4.2 (fitdistr, survreg, and optim on dgamma and pgamma), and for the
# uniform law from SciPy's linprog and SLSQP.
source "$EMD_SOURCE/tests/cli/lib.sh"

rivers=$examples/rivers.csv lung=$examples/lung.csv

# fit ARGUMENT...: leave the parameters in fit.tsv and the criteria in criteria.tsv.
fit() {
    emd-fit --print parameters "$@" >fit.tsv 2>fit.err
    emd-criteria --only loglik --print values "$@" >criteria.tsv 2>/dev/null
}
value() { cell value "parameter=$1" <fit.tsv; }
error() { cell se "parameter=$1" <fit.tsv; }
loglik() { cell value criterion=loglik <criteria.tsv; }

while read -r law expected mu sigma; do
    fit -y x -m "m = mu; loss = $law" "$rivers"
    near "$law: the log-likelihood" "$(loglik)" "$expected" 1e-5
    near "$law: the prediction" "$(value mu)" "$mu" 1e-3
    near "$law: the scale" "$(value sigma)" "$sigma" 1e-6
done <<'END'
gamma -1013.111733 591.1844 0.62272645
lognormal -996.3254884 481.00558 0.58938291
weibull -1024.782518 660.22233 0.69531339
END

while read -r law formula expected b sigma b_error; do
    fit -y time --censored alive -m "m = $formula; loss = $law" "$lung"
    near "censored $law: the log-likelihood" "$(loglik)" "$expected" 1e-5
    near "censored $law: the slope" "$(value b)" "$b" 2e-6
    near "censored $law: the scale" "$(value sigma)" "$sigma" 2e-5
    [[ $b_error == - ]] || near "censored $law: the slope's error" "$(error b)" "$b_error" 2e-6
done <<'END'
weibull exp(a+b*age) -1151.893852 -0.01360829 0.7587515 0.00699891
lognormal exp(a+b*age) -1164.356190 -0.02665622 1.0741742 0.00849209
gaussian a+b*age -1183.967925 -3.79793878 244.950926 1.94233416
gamma exp(a+b*age) -1152.557929 -0.01505640 0.8192637 -
negbin exp(a+b*age) -1152.457954 -0.01499452 0.8143530 -
END
near 'a censored row is held out as by a refit' "$(emd-fit -y time --censored alive \
    -m 'm = exp(a + b*age); loss = weibull' "$lung" | cell m.held_out | sed -n 3p)" 446.43733 0.05

fit -y time -m 'm = a + b*age; loss = uniform' "$lung"
near 'uniform: a line has the least largest residual' "$(value sigma)" 506.8125 1e-5
near 'uniform: its slope' "$(value b)" 0.375 1e-5
near 'uniform: its log-likelihood' "$(loglik)" -1578.053731 1e-5
equal 'uniform: it has no standard errors' "$(error b)" NaN
equal 'uniform: and no intervals' "$(columns fit.tsv low high | sort -u | xargs)" 'NaN NaN'
check 'uniform: which is explained' grep -q 'no standard errors or intervals' fit.err
fit -y time -m 'm = a + b*age; scale = sigma*age; loss = uniform' "$lung"
near 'uniform: a weighted line' "$(loglik)" -1588.480440 1e-5
fit -y rate -m 'm = Vm*conc/(K + conc); loss = uniform' "$examples/puromycin.csv"
near 'uniform: a curve' "$(value K)" 0.04741725 1e-7
fit -y time --censored alive -m 'm = a; loss = uniform' "$lung"
near 'uniform: censored rows' "$(loglik)" -1181.021275 1e-4

# Without its longest river, 3710 miles, the support runs from 135 to 2533.
emd-fit -y x -m 'u = a; loss = uniform' -m 'l = a; loss = lognormal' -m 'g = a; loss = gaussian' \
    "$rivers" >predictions.tsv 2>/dev/null
near 'uniform: a row on the edge is held out by a refit' "$(cell u.held_out x=3710 <predictions.tsv)" 1334 1e-4
emd-loss predictions.tsv >losses.tsv 2>/dev/null
near 'uniform: the half-width grows to cover it' \
    "$(cell loss model=u source=observed <losses.tsv | sort -u)" 8.466320861 1e-6
printf '%s\n' x 1 2 3 7 >four.csv
given=(-y x -m 'u = a; scale = 3.5; loss = uniform')
near 'uniform: so does one that was given, to 5' \
    "$(emd-fit "${given[@]}" four.csv 2>/dev/null | emd-loss 2>/dev/null | cell loss model=u source=observed | sort -u)" 2.302585 1e-3
check 'uniform: widening is remarked on' grep -q 'beyond its half-width' <<<"$(emd-fit "${given[@]}" four.csv 2>&1)"
check 'uniform: by emd-criteria too' grep -q 'beyond its half-width' <<<"$(emd-criteria "${given[@]}" four.csv 2>&1)"
check 'uniform: unless it is wide enough' test -z "$(emd-fit -y x -m 'u = a; scale = 6; loss = uniform' four.csv 2>&1 >/dev/null)"
printf '%s\n' x 4 9 >new.csv
refuses 'uniform: but new data refute it' 1 'new.csv:3' emd-criteria "${given[@]}" --test new.csv four.csv
refuses 'uniform: a half-width that is too small' 1 'half-width' \
    emd-fit -y x -m 'u = a; scale = 2; loss = uniform' four.csv

emd-fit -y x -m 'c = a' -m 's = a + b*sin(i)' <<<$'i,x\n1,3\n2,5\n3,1\n4,4\n5,2\n6,6' >idle.tsv
check 'a useless regressor should' grep -q 'no model beats' <<<"$(emd-loss idle.tsv 2>&1)"

check 'a fit of distributions need not beat a constant' test -z "$(emd-loss predictions.tsv 2>&1 >/dev/null)"
printf '%s\n' x 4 -9 >negative.csv
refuses 'a value outside the support' 1 'negative.csv:3: model "g": column "x"' emd-fit -y x -m 'g = a; loss = gamma' negative.csv
refuses 'one in new data' 1 'negative.csv:3: model "g"' emd-criteria -y x -m 'g = a; loss = gamma' --test negative.csv four.csv
