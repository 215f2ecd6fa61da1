#!/usr/bin/env bash
# emd-sim circuit.
# shellcheck source=lib.sh
source "$EMD_SOURCE/tests/cli/lib.sh"
cp "$examples"/../circuits/*.circuit .
echo 'cell X AB1' >alone.circuit
share() { awk "BEGIN { print $1 * $2 }"; }

printf '%s\n' X.cell AB{1..5} LP{1..5} PY{1..6} |
    emd-sim circuit alone.circuit --sweep - --from 5000 --duration 20000 --print bursts >alone.tsv
while read -r name pattern value spikes; do
    of() { cell "$1" "X.cell=$name" <alone.tsv; }
    equal "$name is $pattern" "$(of pattern)" "$pattern"
    if [[ $pattern == bursting ]]; then
        near "$name's period" "$(of period)" "$value" "$(share "$value" 0.002)"
        equal "$name's spikes per burst" "$(of spikes_per_burst)" "$spikes"
    else
        near "$name's rate" "$(of rate)" "$value" "$(share "$value" 0.03)"
    fi
done < <(tail -n +2 "$data/sim/cells-alone.tsv")

emd-sim circuit triphasic.circuit --duration 30000 --print bursts >bursts.tsv
for name in AB LP PY; do
    near "$name keeps the triphasic period" "$(cell period "cell=$name" <bursts.tsv)" 1835 55
done
in_order() { cell phase | sort -c -g -u; }
check 'the order is AB, LP, PY' in_order <bursts.tsv
equal 'the reference is at phase 0' "$(emd-sim circuit triphasic.circuit --duration 9000 \
    --print bursts --reference LP --cells LP | cell phase)" 0
emd-sim circuit nine-cells.circuit --from 3000 --duration 12000 --print bursts >nine.tsv
equal 'all nine cells burst' "$(cell pattern <nine.tsv | grep -c bursting)" 9
check 'in the same order' in_order < <(grep -v $'\t''P[DY][124]'$'\t' nine.tsv | grep -v PY5)

cat triphasic.circuit - >driven.circuit <<'END'
gap LP PY 2
input AB,LP shared-noise sd=0.1 tau=5
input LP,PY noise sd=0.1 tau=2
input AB pulse amplitude=-2 start=100.01 width=50 period=300
input PY table ramp.csv
END
printf 't,current\n0,0\n1000,1\n' >ramp.csv
equal 'the interval leaves the trajectory alone' \
    "$(emd-sim circuit driven.circuit --duration 2100 --interval 7 | rows | tail -n +2)" \
    "$(emd-sim circuit driven.circuit --duration 2100 --interval 0.35 | rows | awk 'NR % 20 == 2')"
equal 'so does asking for the state' "$(emd-sim circuit driven.circuit --duration 900 | cell LP)" \
    "$(emd-sim circuit driven.circuit --duration 900 --print state | cell LP.V)"
near 'a spike lies between the steps around it' \
    "$(emd-sim circuit driven.circuit --duration 900 --print spikes --cells AB | cell t | head -1)" \
    "$(emd-sim circuit driven.circuit --duration 900 --interval 0.05 --cells AB | rows | awk '
        NR > 2 && !found && v < -10 && $2 >= -10 { found = $1 - 0.05 * ($2 + 10) / ($2 - v) }
        { v = $2 } END { printf "%.12f", found }')" 1e-9

injected() {
    printf 'cell A LP1\ncell B LP1\n%s\n' "$1" | emd-sim circuit --duration 50 --print state \
        --variables I_input | rows | awk 'NR > 1 { same += $2 == $3 && $2 != 0 } END { print same }'
}
equal 'shared noise is the same in both cells' "$(injected 'input * shared-noise sd=1 tau=3')" 50
equal 'other noise is not' "$(injected 'input * noise sd=1 tau=3')" 0
equal "a cell's electrode ignores the other columns" \
    "$(emd-sim circuit triphasic.circuit --duration 99 --width 2 --digitise | cell PY)" \
    "$(emd-sim circuit triphasic.circuit --duration 99 --width 2 --digitise --cells PY | cell PY)"
equal 'the wiring' "$(emd-sim circuit driven.circuit --print wiring | cell kind | sort | uniq -c | xargs)" \
    '2 acetylcholine 3 cell 1 gap 5 glutamate'

# Row 7 is driven beyond 1000 mV. Eight rows of 14000 samples overflow into a temporary file.
awk 'BEGIN { print "LP.Na,AB>LP.glutamate,PY>AB.gap,AB.input,seed"
    for (i = 1; i <= 21; i++) print 100 + i "," i "," i % 2 "," (i == 7 ? -90 : 0) "," i }' >sweep.csv
sweep() { emd-sim circuit driven.circuit --duration 700 --interval 0.05 --sweep sweep.csv "$@" 2>warning; }
sweep -j 1 >sweep.tsv
check 'a row that diverges is reported' grep -q '1 row marked as diverged.*row 7: cell AB' warning
equal 'and marked' "$(cell LP row=7 <sweep.tsv) $(sweep --print bursts | cell pattern row=7 cell=LP)" \
    'NaN diverged'
equal 'rows come in order' "$(cell row <sweep.tsv | uniq | xargs)" "$(seq 21 | xargs)"
equal 'a row is the run that it describes' "$(cell LP row=8 <sweep.tsv)" "$(
    sed 's/LP2/LP2 Na=108/; s/AB LP glutamate 3/AB LP glutamate 8/' driven.circuit |
        emd-sim circuit --duration 700 --interval 0.05 --seed 8 | cell LP
)"
same_on_any_threads 'a sweep' sweep --print spikes
equal 'shards make up the whole' \
    "$(for i in 1 2 3; do sweep --print spikes --shard $i/3 | rows | tail -n +2; done | sort -s -n -k 1,1)" \
    "$(rows threads.1 | tail -n +2)"
equal 'a shard may be empty' "$(sweep --print spikes --shard 30/30 | rows)" $'row\tcell\tt'

run() { emd-sim circuit --duration 100 "$@"; }
refuses 'a bad line' 1 'stdin:2: no cell "B"' run <<<$'cell A AB1\ngap A B 1'
refuses 'a repeated gap' 1 'stdin:4: this connection' run <<<$'cell A AB1\ncell B AB1\ngap A B 1\ngap B A 1'
refuses 'an empty circuit' 1 'no cells' run </dev/null
refuses 'too many cells' 1 'stdin:1025: the limit is 1024' run < <(seq -f 'cell C%g LP1' 1100)
refuses 'a gap too strong for the step' 1 'step must be below' run <<<$'cell A AB1\ncell B AB1\ngap A B 1e5'
refuses 'channels too strong for it' 1 'below 0.025 ms' run <<<'cell A Na=3000 Kd=3000'
refuses 'a run that diverges' 1 'cell A diverged' run <<<$'cell A AB1\ninput A constant -90'
printf '0 1\n5 1\n4 1\n' >falling.txt
refuses 'a table whose times fall' 1 'stdin:2: falling.txt:3' run <<<$'cell A AB1\ninput A table falling.txt'
refuses 'no duration' 2 '--duration' emd-sim circuit alone.circuit
refuses 'an unknown variable' 2 'no "Cl"' run alone.circuit --print state --variables V,Cl
refuses 'an option that would be ignored' 2 'does not go with' run alone.circuit --print spikes --width 1
refuses 'an unknown parameter' 1 'stdin:1: column "X.Nb"' run alone.circuit --sweep - <<<$'X.Nb\n1'
refuses 'a bad last row' 1 'stdin:42: column "X.Na"' run alone.circuit --sweep - < <(echo X.Na && seq 39 -1 -1)

swept() { emd-sim circuit --duration 500 --print spikes --sweep <(printf '%b' "$1") <<<'cell LP LP2' | rows; }
equal "a sweep's notes and letter case do not matter" "$(swept 'id,LP.NA,note\n7,120,fast\n')" "$(swept 'LP.Na\n120\n')"

sampled() { emd-sim circuit alone.circuit --duration 50 --print bursts "$@"; }
sampled --sample 16 --vary 'X.Na,X.input=uniform(-1,0)' >sampled.tsv
equal 'drawn rows differ, and keep to their ranges' "$(columns sampled.tsv X.Na X.input | sort -u |
    awk '$1 >= 200 && $1 <= 800 && $2 >= -1 && $2 <= 0 { n++ } END { print n }')" 16
equal 'a draw ignores the other parameters and rows' \
    "$(sampled --sample 4 --shard 2/2 --vary 'X.input = uniform(-1,0)' | cell X.input row=4)" \
    "$(cell X.input row=4 <sampled.tsv)"
equal 'new columns follow the parameters' "$(rows sampled.tsv | head -1 | cut -f 12- | xargs)" \
    'pattern X.Na X.input power rhythm'
refuses 'a parameter with no usual range' 2 'needs a distribution' sampled --sample 2 --vary temperature
refuses 'a draw out of range' 2 'drawn row 1' sampled --sample 2 --vary 'X.Na=uniform(-2,-1)'
refuses 'a sample of nothing' 2 'go together' sampled --sample 2

equal 'the published circuit is pyloric-like' "$(cell rhythm cell=AB <bursts.tsv)" pyloric-like
# A leak of 0.1 and an input of 1 hold the voltage 10 mV from the leak's reversal: 0.1 x 10^2.
near "a passive cell's power" "$(printf 'cell A leak=0.1\ninput A constant 1\n' |
    emd-sim circuit --from 300.01 --duration 500 --print bursts | cell power)" 10 1e-6
