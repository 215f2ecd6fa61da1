# shellcheck shell=bash disable=SC2154
# emd-criteria on posterior draws, beside R's loo and ArviZ.
draws() { "$programs/criteria-input" "$@"; }
quiet='2>/dev/null'

draws 400 40 1 >small.csv
process 'emd-criteria, 400 draws x 40' "emd-criteria small.csv $quiet"

draws 4000 4096 1 >large.csv
process 'emd-criteria, 4000 draws x 4096' "emd-criteria large.csv $quiet"
ours=$wall
figure '  memory over the matrix as doubles' "$(calc "$peak * 1e6 / (4000 * 4096 * 8)")" times
if r_has loo && r_has data.table; then
    measure "Rscript $bench/criteria-loo.R large.csv"
    figure "  R loo with data.table: $wall s, $peak MB" "$(calc "$wall / $ours")" 'times as long'
fi
if python_has arviz; then
    measure "$EMD_BENCH_PYTHON $bench/criteria-arviz.py large.csv"
    figure "  ArviZ with pandas: $wall s, $peak MB" "$(calc "$wall / $ours")" 'times as long'
fi

draws 4000 4096 1 stan >large.csv
process "emd-criteria, the same as CmdStan's four chains" "emd-criteria large.csv $quiet"
process 'emd-criteria, five such models' "emd-criteria a=large.csv b=large.csv c=large.csv d=large.csv e=large.csv $quiet"
draws 200 250000 1 >large.csv
process 'emd-criteria, wide: 200 draws x 250000' "emd-criteria large.csv $quiet"
draws 4000000 16 1 stan >large.csv
process 'emd-criteria, tall: 4 x 10^6 draws x 16, four chains' "emd-criteria large.csv $quiet"
for model in $(seq 500); do draws 200 500 "$model" >"model$model.csv"; done
process 'emd-criteria, 500 models of 200 draws x 500' "emd-criteria model*.csv $quiet"
