#!/usr/bin/env bash
# emd-sim bursts and emd-sim predict.
# shellcheck source=lib.sh
source "$EMD_SOURCE/tests/cli/lib.sh"
cp "$examples"/../circuits/triphasic.circuit .

# Two cells at RATE kHz, in seconds. Every 800 ms, A fires 5 slow spikes 20 ms apart from 100 ms on,
# and B fires 3 from 300 ms on. The noise is uniform within NOISE mV either way.
made() {
    awk -v rate="$1" -v noise="$2" 'function voltage(t, first, count) {
            t = t % 800 - first
            seed = seed * 16807 % 2147483647
            return (t >= 0 && t < 20 * count ? -25 - 35 * cos(t * 3.14159265 / 10) : -60) \
                + noise * (2 * seed / 2147483647 - 1)
        }
        BEGIN { seed = 1; print "time (s),A (mV),I (nA),B (V)"
            for (i = 0; i < 4000 * rate; i++) printf "%.6f,%.2f,0.5,%.5f\n",
                i / rate / 1000, voltage(i / rate, 100, 5), voltage(i / rate, 300, 3) / 1000 }'
}
for sampling in '1 0' '3 4' '10 8'; do
    # shellcheck disable=SC2086
    made $sampling >made.csv
    emd-sim bursts made.csv >bursts.tsv 2>/dev/null
    equal "kHz and noise $sampling: every spike, once" "$(columns bursts.tsv cell spikes | xargs)" 'A 25 B 15'
    near 'the period' "$(cell period cell=A <bursts.tsv)" 800 0.5
    near 'the duty cycle' "$(cell duty_cycle cell=A <bursts.tsv)" 0.1 0.002
    near 'the phase' "$(cell phase cell=B <bursts.tsv)" 0.25 0.002
done
made 1 0 >made.csv
bursts() { emd-sim bursts "$@" 2>warning; }
equal 'a row for each whole cycle' "$(bursts made.csv --per-cycle --cells B --reference A >cycles.tsv &&
    columns cycles.tsv cycle spikes_per_burst phase | xargs printf '%d %d %.2f ')" '1 3 0.25 2 3 0.25 3 3 0.25 4 3 0.25 '
near 'it starts where the cosine crosses' "$(cell t cycle=1 <cycles.tsv)" 306.41 0.05
equal 'a threshold for each cell' "$(bursts made.csv --threshold -30,20 | cell spikes | xargs)" '25 0'
check 'one that is never crossed is told' grep -q 'B has no spike at a threshold of 20 mV' warning
for heading in 'Time [sec]' t_s time/s time..s.; do
    equal "the heading $heading" "$(sed "1s|time (s)|$heading|" made.csv | bursts | rows)" "$(bursts made.csv | rows)"
done
sed '1s/time (s)/time/' made.csv >bare.csv
equal 'the unit as an option' "$(bursts bare.csv --time-unit s | rows)" "$(bursts made.csv | rows)"
refuses 'times with no unit' 1 'have no unit' emd-sim bursts bare.csv
refuses 'two units' 1 'another unit' emd-sim bursts made.csv --time-unit ms
refuses 'times that fall' 1 'stdin:4: the time falls' emd-sim bursts <<<$'t_ms,V\n0,1\n2,1\n1,1'
refuses 'one sample' 1 'does not advance' emd-sim bursts <<<$'t_ms,V\n0,1'
refuses 'a current as a cell' 1 'not in mV or V' emd-sim bursts made.csv --cells I

emd-sim circuit triphasic.circuit --duration 15000 --print bursts >exact.tsv
emd-sim circuit triphasic.circuit --duration 15000 --interval 0.25 --width 3 >three.tsv
bursts three.tsv >found.tsv
equal "a noisy trace gives its circuit's own bursts" \
    "$(columns found.tsv spikes cycles spikes_per_burst rhythm)" \
    "$(columns exact.tsv spikes cycles spikes_per_burst rhythm)"

echo 'cell AB AB3' >true.circuit
echo 'cell AB AB3 Kd=51' >near.circuit
echo 'cell AB PY2' >silent.circuit
echo 'cell AB LP2' >tonic.circuit
printf 'cell AB AB3\ninput AB noise sd=0.03 tau=50\n' |
    emd-sim circuit --from 3700 --duration 43700 --width 2 >recording.tsv
predict() { emd-sim predict --duration 8000 --burn-in 0 "$@"; }
predict recording.tsv --cell AB {true,near,silent,tonic}.circuit >predictions.tsv
equal 'the right rhythm wins at any phase' \
    "$(emd-loss predictions.tsv 2>warning | emd-bemd | cell verdict | xargs)" 'kept kept rejected rejected'
check 'it is not faulted for being constant' test ! -s warning
emd-loss predictions.tsv --models silent,tonic 2>warning >/dev/null
check 'but wrong ones alone are' grep -q 'no model beats a constant' warning
emd-compare predictions.tsv --no-calibration | xargs -d '\n' >compared.txt
equal 'emd-compare agrees' "$(grep -c 'rule out "tonic" and "silent"' compared.txt) $(grep -c 'a constant' compared.txt)" '1 0'
equal 'a silent circuit has finite predictions' \
    "$(columns predictions.tsv silent\[{period,spikes_per_burst,duty_cycle}\] | uniq | xargs)" '8000 0 0'
same_on_any_threads 'a prediction' predict recording.tsv --cell AB {true,tonic}.circuit

emd-sim circuit true.circuit --duration 8000 --interval 0.35 >clean.tsv
equal 'an exact count has a scale of one spike' "$(predict clean.tsv --cell AB true.circuit \
    --features spikes_per_burst | cell true.scale | uniq)" 1
emd-sim predict clean.tsv --cell AB true.circuit --features voltage >voltage.tsv
equal "voltages come at the recording's times" "$(columns voltage.tsv t true)" "$(columns clean.tsv t AB)"
check 'and have losses though they are exact' emd-loss voltage.tsv -o losses.tsv
predict three.tsv --cell LP --reference AB triphasic.circuit >phases.tsv
near 'a reference adds the phase' "$(cell 'triphasic[phase]' <phases.tsv | uniq)" \
    "$(cell phase cell=LP <exact.tsv)" 0.03

refuses 'a circuit without the cell' 2 'true.circuit: no cell "LP"' predict three.tsv --cell LP true.circuit
refuses 'a recording without cycles' 1 'fewer than two' predict clean.tsv --cell AB true.circuit --threshold 90
refuses 'a name used twice' 2 'is taken' predict clean.tsv --cell AB true.circuit ./true.circuit
refuses 'a phase with no reference' 2 '--reference' predict clean.tsv --cell AB true.circuit --features phase
