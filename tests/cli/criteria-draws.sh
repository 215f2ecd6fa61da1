#!/usr/bin/env bash
# emd-criteria on posterior draws. tests/data/criteria/README.md gives the expected values' source.
# shellcheck source=lib.sh
source "$EMD_SOURCE/tests/cli/lib.sh"
cp "$data/criteria/short.tsv" .

values() { emd-criteria --print values "$@" 2>/dev/null | rows; }
pointwise() { emd-criteria --print pointwise "$@" 2>/dev/null | rows; }
run() { awk -v chain="$1" -v centre="$2" -v memory="$3" -v draws="$4" -f "$data/criteria/chains.awk"; }

# matches ACTUAL EXPECTED: every column of the second is in the first, to 1e-9.
matches() {
    local column
    for column in $(head -n 1 "$2" | cut -f 2-); do
        near "$2: $column" "$(paste <(cell "$column" <"$1") <(cell "$column" <"$2") |
            awk '{ gap += NF == 2 && $1 ~ /^-?[0-9]/ ? ($1 - $2) ^ 2 : $0 != "Inf\tInf" } END { print sqrt(gap) }')" 0 1e-9
    done
}

pointwise short.tsv >short.points
cp "$data"/criteria/*-expected.tsv .
matches short.points short-expected.tsv
values short.tsv >short.values
while read -r criterion column expected; do
    near "$column of $criterion" "$(cell "$column" "criterion=$criterion" <short.values)" "$expected" 1e-9
done <<END
elpd_waic value -12.218159395768755
waic se 4.9029703006083274
p_loo se 0.7851655045211462
looic value 24.365245064250782
n_k_high value 3
n_p_waic_high value 3
k_threshold value 0.5
END
equal 'the MCSE is withheld beside a high k' "$(cell value criterion=mcse_elpd_loo <short.values)" NaN
emd-criteria short.tsv >out 2>messages
check 'the shape is reported' grep -q 'short: 100 draws, 12 observations' messages
check 'a high k is reported' grep -q 'Pareto k is above 0.50 at 3 of 12' messages
equal '--only chooses' "$(values --only p_loo,dic_pv short.tsv | cell criterion | xargs)" 'dic_pv p_loo'

for chain in 1 2 3 4; do
    run "$chain" 0.5 0.5 250 >"a_$chain.csv"
    run "$chain" -0.3 -0.3 250 >"b_$chain.csv"
done
run 1 0 0.9995 16000 >slow.csv
run 1 0.5 0.5 101 >odd.csv
run 1 0.3 0.2 9 >tiny.csv
pointwise a_?.csv b_?.csv slow.csv odd.csv tiny.csv >chains.points
matches chains.points chains-expected.tsv
values a_?.csv b_?.csv >both
while read -r model criterion column expected tolerance; do
    near "$column of $criterion" "$(cell "$column" "model=$model" "criterion=$criterion" <both)" \
        "$expected" "$tolerance"
done <<END
a dic_pv value 78.7088149725 1e-9
b elpd_diff value -4.460552326727 1e-9
b elpd_diff se 6.725777813557 1e-9
a stacking value 0.56809949 1e-3
b pseudo_bma value 0.0114239637649 1e-9
b pseudo_bma_plus value 0.2505 0.05
END
near 'the ratio is the difference over ln 10' \
    "$(emd-criteria --print ratios a_?.csv b_?.csv 2>/dev/null | cell log10_ratio criterion=elpd_loo a=a b=b)" \
    "$(cell value criterion=elpd_diff model=b <both | awk '{ printf "%.12f", -$1 / log(10) }')" 1e-9

cat a_?.csv >a.csv
values a.csv >expected
equal 'chains joined with cat' "$(values a.csv b_?.csv)" "$(cat both)"
equal 'chains named in a list' "$(values a=a_1.csv,a_2.csv,a_3.csv,a_4.csv)" "$(cat expected)"
check 'warm-up is reported' grep -q '1000 draws, 12 observations, 4 chains; 20 warm-up' <(emd-criteria a.csv 2>&1)
equal 'warm-up without adaptation' "$(grep -v Adaptation a.csv | values a=-)" "$(cat expected)"
equal 'another variable' "$(sed 's/log_lik\./ll./g' a.csv | values --variable ll a=-)" "$(cat expected)"
equal "R's names" "$(sed -E 's/log_lik\.([0-9]+)/"log_lik[\1]"/g' a.csv | values a=-)" "$(cat expected)"
awk -F , '/^-7/ && $2 != 50' a.csv | cut -d , -f 4- >plain.csv
equal 'a plain matrix cut into chains' "$(values --chains 4 a=plain.csv)" "$(cat expected)"
equal "pandas' chain and draw columns" \
    "$(awk 'NR == 1 { print "chain,draw,0,1,2,3,4,5,6,7,8,9,10,11" }
            { print int((NR - 1) / 250) "," (NR - 1) % 250 "," $0 }' plain.csv | values a=-)" "$(cat expected)"
awk -F , '{ for (i = 1; i <= NF; i++) row[i] = row[i] " " $i } END { for (i = 1; i <= NF; i++) print row[i] }' \
    plain.csv >transposed.txt
equal '--transpose' "$(pointwise --transpose --chains 4 a=transposed.txt)" "$(pointwise a.csv)"
awk -F , -v OFS=, '!/^#/ { first = $4; $4 = $15; $15 = first } 1' a_2.csv >swapped.csv
equal "a chain's columns are matched by name" "$(values a=a_1.csv,swapped.csv,a_3.csv,a_4.csv)" "$(cat expected)"
equal "a model's too" "$(values a_2.csv swapped.csv | cell se criterion=elpd_diff | xargs)" '0 0'
sed s/normal_model/other_model/ a_2.csv >a_5.csv
equal 'another Stan model is no chain' "$(values --only p_loo a_1.csv a_5.csv | cell model | xargs)" 'a_1 a_5'
equal '--rename' "$(values --only p_loo --rename a=first a.csv | cell model)" first

sed 's/^/-1.25,/' plain.csv | pointwise >constant
equal 'a constant column is exact' "$(sed -n 2p constant | cut -f 3-8,10 | xargs)" '-1.25 -1.25 0 -1.25 0 0 0'
equal 'too few draws for a tail' "$(head -n 21 short.tsv | pointwise | cell pareto_k | sort -u)" Inf
awk 'BEGIN { for (s = 0; s < 30; s++) for (i = 1; i <= 100000; i++)
    printf "%d%s", -(i * s % 7), i < 100000 ? " " : "\n" }' >wide.txt
same_on_any_threads '100000 columns' emd-criteria --print pointwise --only elpd_loo wide.txt 2>/dev/null
same_on_any_threads 'the weights' emd-criteria --print values a.csv b_1.csv 2>/dev/null

# The tail is 20 draws, of which the lower half tie. Unsmoothed, elpd_loo = -ln mean exp(-l).
awk 'BEGIN { for (s = 1; s <= 100; s++) print s <= 10 ? -2 - s / 10 : s <= 20 ? -2 : -s / 100 }' >tied.txt
pointwise tied.txt >tied
equal 'a tail whose first quartile is its minimum' "$(cell pareto_k <tied)" Inf
near 'is not smoothed' "$(cell elpd_loo <tied)" "$(awk '{ sum += exp(-$1) } END { printf "%.12f", -log(sum / NR) }' tied.txt)" 1e-9

says() { emd-criteria "${@:2}" 2>&1 | grep -F -- "$1" >/dev/null; }
near 'the summary gives the error of elpd_diff in nats' \
    "$(emd-criteria a.csv b_?.csv 2>/dev/null | cell b criterion=se_diff)" 6.725777813557 1e-9
check 'a lead within its error names no winner' says 'No clear winner: by elpd_loo, a leads b by 4.46 nats' a.csv b_?.csv
equal 'and no agreement' "$(emd-criteria a.csv b_?.csv 2>&1 | grep -c agree)" 0
awk -F , -v OFS=, '{ for (i = 1; i <= NF; i++) $i -= 1 } 1' plain.csv >worse.csv
check 'a clear lead does' says 'The criteria agree on plain.' plain.csv worse.csv

# frame HEADER ROW: plain.csv with a row per draw. long HEADER ROW: with a row per value.
# ROW is an awk list of the chain c and draw d, from 0, and the observation i, from 1.
counters='c = int((NR - 1) / 250); d = (NR - 1) % 250'
frame() { echo "$1" && awk -v OFS=, "{ $counters; print $2, \$0 }" plain.csv; }
long() { echo "$1" && awk -F , -v OFS=, "{ $counters; for (i = 1; i <= NF; i++) print $2 }" plain.csv; }
sorted() { IFS= read -r header && echo "$header" && LC_ALL=C sort -s -t , "$@"; }
names() { for i in {0..11}; do printf ',%s' "${1//N/$i}"; done; }
like_a() { equal "$1" "$(values "${@:2}" a=-)" "$(cat expected)"; }
# shellcheck disable=SC2016
{
    like_a 'interleaved chains' < <(frame "chain,draw$(names yN)" 'c, d' | sorted -k 2,2n)
    like_a 'shuffled draws' < <(frame "chain,draw$(names yN)" 'c, d' | sorted -k 3,3)
    like_a 'interleaved chains with names' < <(frame "draw__,chain__$(names yN)" 'd, "run" c' | sorted -k 1,1n | cut -d , -f 2-)
    like_a "ArviZ's whole data frame" < <(frame \
        ",chain,draw,\"('posterior_predictive', 'y[0]', 0)\"$(names "\"('log_likelihood', 'y[N]', np.int64(N))\"")" 'NR - 1, c, d, d / 7')
    long chain,draw,y_dim_0,y 'c, d, i - 1, $i' >long.csv
    like_a "ArviZ's long form" <long.csv
    like_a 'the same by observation, with the draws out of order' < <(sorted -k 3,3n -k 4,4 <long.csv)
    like_a 'a coordinate with fractions' < <(long chain,draw,time,y 'c, d, i / 4, $i')
    like_a 'a counter with another name' --chains 4 < <(frame "sample$(names yN)" 'NR - 1')
    like_a 'the same beside the draws' < <(frame "chain,draw,sample$(names yN)" 'c, d, NR')
    like_a "tidybayes' gather_draws" < <(long i,.chain,.iteration,.draw,.variable,.value 'i, c + 1, d + 1, NR, "log_lik", $i')
    like_a "tidybayes' spread_draws" < <(long .chain,.iteration,.draw,mu,i,log_lik 'c + 1, d + 1, NR, d / 7, i, $i')
    like_a "ggmcmc's, with a parameter" < <(long Iteration,Chain,Parameter,value \
        'd + 1, c + 1, "log_lik[" i "]", $i (i == 1 ? "\n" d + 1 "," c + 1 ",mu,0.5" : "")')
    like_a "reshape2's melt" < <(long '"","Var1","Var2","Var3","value"' '"\"" ++row "\"", d + 1, c + 1, i, $i')
    awk -F , -v OFS=, "BEGIN { print \"chain,draw,y_dim_0,z_dim_0,y,z\" }
        { $counters; for (i = 1; i <= 9; i++) for (j = 1; j <= 3; j++) print c, d, i, j, \$i, \$(9 + j) }" plain.csv >product.csv
}
like_a 'two variables in long form' --variable y,z <product.csv
like_a 'a list of variables' --variable u,v < <(sed -E 's/,log_lik\.1([012])/,v.\1/g; s/,log_lik\./,u./g' a.csv)
refuses 'which must be named' 1 '"y" and "z" hold values; name the log-likelihood with --variable' emd-criteria product.csv
refuses 'a missing row' 1 ':2: no row gives "y.3"' emd-criteria < <(sed 5d long.csv)
refuses 'no column for the observation' 1 'was given before' emd-criteria < <(cut -d , -f 1,2,4 long.csv)
refuses 'a repeated row' 1 ':6: this draw of "y.3" was given before' emd-criteria < <(sed 5p long.csv)
refuses 'one variable of a list is missing' 1 'no column is named "ll"' emd-criteria --variable log_lik,ll a.csv

# stan ID DATA <RUN: with the settings that tell runs apart.
stan() { sed "s/^# method.*/&\n#     num_samples = 250\n# id = $1\n# data\n#   file = $2\n# output\n#   file = $1.csv/"; }
for chain in 1 2 3 4; do
    stan "$chain" a.json <"a_$chain.csv" >"a-$chain-3fa9c$chain.csv"
    stan "$chain" b.json <"b_$chain.csv" >"b-$chain-77e01$chain.csv"
done
equal 'Stan files are grouped by their headers' "$(values {a,b}-1-* {a,b}-2-* {a,b}-3-* {a,b}-4-*)" "$(cat both)"
sed -i s/b.json/a.json/ b-?-*
equal 'two runs of one model and data' "$(values {a,b}-1-* {b,a}-2-* {a,b}-3-* {b,a}-4-*)" "$(cat both)"
cp a-1-* prior_0.1.csv && cp b-1-* prior_0.5.csv
equal 'one id twice is two models' "$(values --only p_loo prior_0.?.csv | cell model | xargs)" 'prior_0.1 prior_0.5'
refuses 'a short Stan file' 1 'has 100 of the 250 draws' emd-criteria < <(head -n 121 prior_0.1.csv)
refuses 'a short chain among others' 1 'has 100 of the 250 draws' emd-criteria < <(head -n 121 prior_0.1.csv && cat a-2-*)
refuses 'a damaged setting' 1 'damaged: thin is "x"' emd-criteria < <(sed 's/thin = 1/thin = x/' a_1.csv)
refuses 'a lost setting' 1 'damaged: it lacks method' emd-criteria < <(sed 1,3d a_1.csv)
refuses 'a lost header' 1 'does not name every column' emd-criteria < <(grep -v lp__ a_1.csv)
refuses 'a lost name' 1 '15 fields where 14 are expected' emd-criteria < <(sed 's/,log_lik.12//' a_1.csv)
refuses 'a damaged name' 1 'are not numbered from 1 to 11' emd-criteria < <(sed 's/log_lik.5/log_lk.5/' a_1.csv)
for method in variational Pathfinder Laplace; do
    check "$method draws get a warning" says "from a $method approximation" \
        < <(grep -v Adaptation a_1.csv | sed "s/= sample/= ${method,}/")
done

named() { (IFS=, && echo "$*") && cat plain.csv; }
named s{1..12} >first.csv
named s{2..13} >shifted.csv
named log_lik.{0..11} >from0.csv
named log_lik.1 log_lik.{3..13} >gap.csv
refuses 'other observations' 1 'shifted.csv: observation "s13" is not among' emd-criteria first.csv shifted.csv
refuses 'other elements' 1 'observation "log_lik.13" is not among' emd-criteria a.csv gap.csv
equal '--by-place' "$(values --by-place first.csv shifted.csv | cell se criterion=elpd_diff | xargs)" '0 0'
equal 'names that only count' "$(values --r-eff 1 a.csv from0.csv plain.csv | cell se criterion=elpd_diff | xargs)" '0 0 0'
predictions() { echo "$1" && awk -v s="$2" 'BEGIN { for (i = 1; i <= 40; i++) print s * (i + sin(i)) "," s * (i + 0.1) "," s * (i ^ 1.02) }'; }
equal 'predictions are not taken for draws' \
    "$(predictions observed,line,power 1 | emd-criteria 2>/dev/null | cell criterion | xargs)" 'loglik risk emd'
refuses 'predictions under other names' 1 'looks like data or predictions' emd-criteria < <(predictions y,line,power 1)
refuses 'small predictions' 1 'looks like predictions' emd-criteria < <(predictions y,line,power 0.01)
like_a 'observations with names' --chains 4 < <(named {a..l})

# b_1.csv stands in for a refit without observation 12, whose k is high.
(echo 12 && awk -F , '/^-7/ && $2 != 50 { print $15 }' b_1.csv) >refit.csv
near '--exact' "$(values --exact refit.csv a.csv | cell value criterion=elpd_loo)" -42.4584454129790 1e-9
equal 'leaves no high k' "$(values --exact refit.csv a.csv | cell value criterion=n_k_high)" 0
near "--exact from a refit's whole output" \
    "$(values --exact a=b_1.csv@log_lik.12 b_?.csv a.csv | cell value model=a criterion=elpd_loo)" -42.4584454129790 1e-9
check 'a refit where k was low' says 'Pareto k was not high at 1' --exact b_1.csv@log_lik.5 a.csv
refuses 'a refit with every column' 1 'only those that were left out' emd-criteria --exact b_1.csv a.csv
refuses 'a refit of which model' 2 'MODEL=FILE' emd-criteria --exact refit.csv a.csv b_1.csv
refuses 'a refit of no model' 2 'not that of a model' emd-criteria --exact c=refit.csv a.csv
values --held-out a.csv b_?.csv >folds
near '--held-out' "$(cell value model=a criterion=elpd_kfold <folds)" -35.9149014448874 1e-9
near 'its differences' "$(cell value model=b criterion=elpd_diff <folds)" -3.79049033906522 1e-9
near 'and their error' "$(cell se model=b criterion=elpd_diff <folds)" 5.59890681972477 1e-9
refuses 'no LOO of held-out draws' 2 'not --held-out' emd-criteria --held-out --only elpd_loo a.csv

head -n 2 short.tsv >one.tsv
cut -f 1-11 short.tsv >fewer.tsv
sed '9s/^[^\t]*/-inf/' short.tsv >infinite.tsv
sed 's/= sample/= optimize/' a_1.csv >mode.csv
sed '7s/log_lik\.12/log_lik.13/' a_2.csv | cat a_1.csv - >changed.csv
printf '\211HDF\r\n\32\n\0' >fit.nc
refuses 'NetCDF' 1 'to_dataframe()' emd-criteria fit.nc
refuses 'one draw' 1 '1 draw, 12 observations' emd-criteria one.tsv
refuses 'different data' 1 'fewer.tsv: 11 observations, where model "short" has 12' emd-criteria short.tsv fewer.tsv
refuses 'a cell that is not finite' 1 'infinite.tsv:9: column "obs1"' emd-criteria infinite.tsv
refuses 'an optimisation' 1 'gives no posterior draws' emd-criteria mode.csv
refuses 'a changed header' 1 'changed.csv:' emd-criteria changed.csv
refuses 'no such variable' 1 'no column is named "ll"' emd-criteria --variable ll a.csv
refuses 'uneven chains' 1 'do not make 3 chains' emd-criteria --chains 3 short.tsv
refuses 'one name twice' 2 'two models are named' emd-criteria short.tsv ./short.tsv
refuses 'a criterion that needs a model' 2 'aic needs data' emd-criteria --only aic short.tsv
refuses 'an option that needs a model' 2 '--test needs a --model' emd-criteria --test x short.tsv
