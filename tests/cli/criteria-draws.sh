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
            awk '{ gap += NF == 2 && $1 ~ /^-?[0-9]/ ? ($1 - $2) ^ 2 : 1 } END { print sqrt(gap) }')" 0 1e-9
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
pointwise a_?.csv b_?.csv slow.csv >chains.points
matches chains.points chains-expected.tsv
values a_?.csv b_?.csv >both
while read -r model criterion column expected tolerance; do
    near "$column of $criterion" "$(cell "$column" "model=$model" "criterion=$criterion" <both)" \
        "$expected" "$tolerance"
done <<END
a dic_pv value 78.7088149725 1e-9
b elpd_diff value -4.46035873134 1e-9
b elpd_diff se 6.72481281079 1e-9
a stacking value 0.56816229 1e-3
b pseudo_bma value 0.0114261503328 1e-9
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

head -n 2 short.tsv >one.tsv
cut -f 1-11 short.tsv >fewer.tsv
sed '9s/^[^\t]*/-inf/' short.tsv >infinite.tsv
sed 's/= sample/= optimize/' a_1.csv >mode.csv
sed '7s/log_lik\.12/log_lik.13/' a_2.csv | cat a_1.csv - >changed.csv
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
