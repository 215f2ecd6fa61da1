# shellcheck shell=bash disable=SC2154
# emd-sim, and the library calls behind it. run.sh sets the variables.
cp "$examples"/../circuits/*.circuit .

# Every cell differs from row to row, so each must be thermalised afresh.
sweep_table() {
    awk -v rows="$1" 'BEGIN { srand(1); print "AB.CaS\tLP.Na\tPY.A\tAB>LP.glutamate\tLP>AB.glutamate"
        while (rows--) print 3 + 2 * rand(), 80 + 40 * rand(), 45 + 10 * rand(), 30 * rand(), 30 * rand()
    }' OFS='\t'
}
sweep_table 64 >short.tsv
sweep_table 512 >long.tsv
awk 'BEGIN { for (i = 0; i < 256; i++) print "cell C" i, (i % 4 ? "LP2 Na=" 100 + i : "AB4 Na=" 200 + i)
    for (i = 0; i < 256; i++) for (j = 1; j <= 4; j++) print "synapse C" i, "C" (i + 37 * j) % 256, "glutamate 5"
    for (i = 0; i < 252; i += 4) print "gap C" i, "C" i + 4, 10 }' >ring.circuit

process 'emd-sim pyloric' 'emd-sim pyloric'
process 'emd-sim pyloric -L 1e6' 'emd-sim pyloric -L 1e6'
process 'emd-sim blackbody' 'emd-sim blackbody'
process 'emd-sim blackbody -L 1e7' 'emd-sim blackbody -L 1e7'
process 'emd-sim noise, 1e4 rows' 'emd-sim noise'
process 'emd-sim noise, 4e7 rows' 'emd-sim noise --tau 5 --duration 4e7'

# 10 s of thermalising and 1 s more make the peer's default of 11 s.
triphasic='emd-sim circuit triphasic.circuit'
process 'three cells, 11 s, voltages' "$triphasic --duration 1000"
single=$cpu
process 'three cells, 110 s, voltages' "$triphasic --duration 1e5"
longer=$cpu
process 'three cells, 1010 s, voltages' "$triphasic --duration 1e6"
$triphasic --duration 3e5 --interval 0.1 --width 2 --digitise >recording.tsv
process 'bursts of a recording, three cells, 300 s at 10 kHz' 'emd-sim bursts recording.tsv'
process 'nine cells, 110 s, bursts' 'emd-sim circuit nine-cells.circuit --duration 1e5 --print bursts'
process '256 cells, 20 s, spikes' 'emd-sim circuit ring.circuit --duration 1e4 --print spikes'
process 'sweep of 64 rows, 22 s each, bursts' "$triphasic --duration 12000 --print bursts --sweep short.tsv"
process 'sweep of 64 rows, 22 s each, voltages' "$triphasic --duration 12000 --sweep short.tsv"
process 'sweep of 512 rows, 22 s each, bursts' "$triphasic --duration 12000 --print bursts --sweep long.tsv"
row=$(calc "$cpu / 512 / 2")
figure 'sweep, all costs' "$(calc "$row * 1e9 / 3 / 220000")" 'ns per cell and step'

"$programs/sim" | figures

if python_has pyloric.simulator; then
    peer=$("$EMD_BENCH_PYTHON" "$bench/sim-peer.py")
    figure 'mackelab/pyloric, three cells, 11 s' "$peer" s
    figure 'one run of 11 s, against it' "$(calc "$peer / $single")" 'times as fast'
    figure 'one run of 110 s, against it' "$(calc "10 * $peer / $longer")" 'times as fast'
    figure 'a sweep, against it' "$(calc "$peer / $row")" 'times as fast per core'
fi
