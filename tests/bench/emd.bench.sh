# emd-loss, emd-ppf and emd-bemd, and the tables between them, beside emdcmp.
losses() { "$programs/losses" "$@" 1 >observed.tsv && "$programs/losses" "$@" 2 >synthetic.tsv; }
both='observed.tsv synthetic.tsv'

cp "$examples/co2.csv" .
emd-loss co2.csv >losses.tsv
emd-ppf losses.tsv >quantiles.tsv
process 'emd-loss, co2.csv' 'emd-loss co2.csv'
process 'emd-loss, co2.csv, Student' 'emd-loss --loss student co2.csv'
process 'emd-ppf, its losses' 'emd-ppf losses.tsv'
process 'emd-bemd, their quantiles, without sampling' 'emd-bemd --paths 1 quantiles.tsv'
process 'emd-bemd, their quantiles' 'emd-bemd quantiles.tsv'
process 'the study: emd-sim, emd-loss, emd-ppf, emd-bemd' 'emd-sim pyloric | emd-loss | emd-ppf | emd-bemd'

losses 4000 1 smooth
process 'emd-bemd, 2 x 10^6 paths, smooth losses' "emd-bemd --paths 2e6 $both"
path=$(calc "$cpu / 2e6")
figure '  a path' "$(calc "$path * 1e6")" us
if python_has emdcmp; then
    peer=$("$EMD_BENCH_PYTHON" "$bench/emd-peer.py" <(grep -v '#' observed.tsv) <(grep -v '#' synthetic.tsv) 2>/dev/null)
    figure "  emdcmp: $(printf %.3g "$peer") s a path" "$(calc "$peer / $path")" 'times as long'
fi
process 'emd-bemd --res 8, 5 x 10^5 paths' "emd-bemd --res 8 --paths 5e5 $both"
process 'emd-bemd --print samples, 2 x 10^6' "emd-bemd --print samples --paths 2e6 $both"
process 'emd-bemd --print paths, 10^4' "emd-bemd --print paths --paths 1e4 $both"
for law in heavy tied; do
    losses 4000 2 $law
    process "emd-bemd, 2 models, 10^6 paths, $law losses" "emd-bemd --paths 1e6 $both 2>/dev/null"
done
losses 4000 100 smooth
process 'emd-bemd, 100 models' "emd-bemd $both"

for power in 5 6 7; do
    losses 1e$power 2 heavy
    process "emd-bemd, 2 models, 10^$power losses in each set" "emd-bemd $both 2>/dev/null"
    process '  behind emd-ppf' "emd-ppf $both | emd-bemd 2>/dev/null"
done
process 'emd-ppf, 2 models, 10^7 losses in each set' "emd-ppf $both"
losses 1e7 4 heavy
process 'emd-loss, 3 models, 10^7 rows' 'emd-loss -y m1 observed.tsv'
process 'emd-loss, the same, Student' 'emd-loss -y m1 --loss student observed.tsv'
emd-loss -y m1 observed.tsv >losses.tsv
process 'emd-bemd, their losses' 'emd-bemd losses.tsv 2>/dev/null'

"$programs/emd-calls" | figures
