# emd-calibrate, emd-calplot and emd-plot.
process 'emd-calibrate pyloric, 32 experiments' 'emd-calibrate pyloric -n 32'
process 'emd-calibrate pyloric, 512 experiments' 'emd-calibrate pyloric -n 512'
figure '  an experiment, with five values of c' "$(calc "$cpu / 512 * 1e3")" 'ms of CPU'
process 'emd-calibrate pyloric, LP4,LP5, Cauchy, long, 256' 'emd-calibrate pyloric --pair LP4,LP5 --noise cauchy --tau long -n 256'
process 'emd-calibrate blackbody, 512 experiments' 'emd-calibrate blackbody -n 512'
process 'emd-calibrate --exec, 512 runs of awk' "emd-calibrate --exec 'awk -f $examples/experiment.awk'"
for i in {1..1024}; do
    EMD_SEED=$i awk -f "$examples/experiment.awk" | awk -v i="$i" 'NR > 1 || i == 1 { print (NR > 1 ? i : "experiment"), $0 }'
done >stream.txt
process 'emd-calibrate, the losses of 1024 as a stream' 'emd-calibrate stream.txt'

emd-calibrate pyloric -n 512 >pyloric.tsv
process 'emd-calplot --print bins, 512 experiments' 'emd-calplot --print bins pyloric.tsv'
process 'emd-calplot, PDF' 'emd-calplot pyloric.tsv -o figure.pdf'
emd-sim pyloric >short.tsv
emd-sim pyloric -L 2e6 >long.tsv
process 'emd-plot --script, traces of 4000 rows' 'emd-plot --script short.tsv'
process 'emd-plot, the same as PNG' 'emd-plot short.tsv -o figure.png'
process 'emd-plot, traces of 2 x 10^6 rows as PNG' 'emd-plot long.tsv -o figure.png'

for rows in 1000 100000; do
    awk -v n="$rows" 'BEGIN { srand(1); print "observed a b c"
        for (i = 0; i < n; i++) print i / n + sqrt(-2 * log(1 - rand())) * cos(6.2832 * rand()), i / n, i / n + 0.3 * sin(9 * i / n), 0.5 }' >predictions.txt
    process "emd-calibrate predictions, 3 models, $rows rows, 512 each" 'emd-calibrate predictions predictions.txt -n 512'
done
