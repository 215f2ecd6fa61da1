#!/usr/bin/env bash
# emd-sim pyloric, blackbody and noise.
# shellcheck source=lib.sh
source "$EMD_SOURCE/tests/cli/lib.sh"

count() { echo $(($(rows "$@" | wc -l) - 1)); }

emd-sim pyloric >study.tsv
equal 'the study has its columns' "$(rows study.tsv | head -1)" $'t\tobserved\tLP2\tLP3\tLP4\tLP5'
equal 'and its times' "$(cell t <study.tsv | sed -n '1p;$p' | xargs) $(count study.tsv)" '3000 6999 4000'
equal 'its readings are whole' "$(cell observed <study.tsv | grep -cE '^(0|-?[1-9][0-9]*)$')" 4000
check 'its units are recorded' grep -qx $'# unit\tLP2\tmV' study.tsv
# beat_flat <TRACES: the candidates whose squared error is below that of the readings' mean.
beat_flat() {
    rows - | awk 'NR == 1 { split($0, name); next }
        { n++; sum += $2; squares += $2^2; for (i = 3; i <= NF; i++) error[i] += ($2 - $i)^2 }
        END { for (i = 3; i in error; i++) if (error[i] < squares - sum^2 / n) print name[i] }' | xargs
}
# LP4 and LP5 are chaotic, and differ between types of processor.
equal "the examples' recording is in phase" "$(emd-sim pyloric --seed 246 --candidates LP2,LP3 | beat_flat)" 'LP2 LP3'
same_on_any_threads pyloric emd-sim pyloric -L 12000

emd-sim pyloric --seed 2 --candidates 'LP 3' --driver >other.tsv
equal 'AB stands left of the readings' "$(rows other.tsv | head -1)" $'t\tAB\tobserved\tLP3'
equal 'a candidate is the same in any company' "$(cell LP3 <other.tsv)" "$(cell LP3 <study.tsv)"
check 'the seed changes the readings' test "$(cell observed <other.tsv)" != "$(cell observed <study.tsv)"

emd-sim pyloric --truth LP2 --candidates LP2 --input-sd 0 --width 0 --no-digitise -L 500 >clean.tsv
equal 'without noise the truth is its own model' "$(cell observed <clean.tsv)" "$(cell LP2 <clean.tsv)"
equal 'a circuit file gives the same trace' "$(cell LP2 <clean.tsv)" "$(
    sed '/^input/d; s/LP1/LP2/' "$examples/../circuits/study.circuit" |
        emd-sim circuit --from 3000 --duration 3500 | cell LP
)"
equal 'the interval leaves the input alone' \
    "$(emd-sim pyloric -L 200 --width 0 --no-digitise | cell observed)" \
    "$(emd-sim pyloric -L 800 --width 0 --no-digitise --interval 0.25 | cell observed | awk 'NR % 4 == 1')"

refuses 'an unknown cell' 2 '--truth: "LP9" is not a published cell' emd-sim pyloric --truth LP9
refuses 'a repeated candidate' 2 'LP2 is there twice' emd-sim pyloric --candidates 'LP2,LP 2'
refuses 'an interval between steps' 2 'not a whole number of steps' emd-sim pyloric --interval 0.12
refuses 'too long a step' 2 'the step must be' emd-sim pyloric --step 1
refuses 'noise faster than the step' 2 'shorter than the step' emd-sim pyloric --input-tau 0.01
refuses 'an input that blows the cells up' 1 diverged emd-sim pyloric -L 10 --input-sd 1e4
refuses 'too many readings' 2 'the limit is' emd-sim pyloric -L 1000000000
refuses 'no mode' 2 'the first word' emd-sim
refuses 'an unknown mode' 2 'the first word' emd-sim lobster -L 3

# The radiances at 15 um and 4000 K follow from the SI values of h, c and k.
for law in planck=5.787857447978666e-4 rayleigh-jeans=6.54077088150506e-4; do
    near "${law%=*}" "$(emd-sim blackbody --truth "${law%=*}" --no-noise --bias -1e-4 |
        cell radiance lambda_um=15 | awk '{ printf "%.17g", $1 + 1e-4 }')" "${law#*=}" 1e-18
done
equal 'the window has both ends' "$(emd-sim blackbody -L 3 --window 6,20 | cell lambda_um | xargs)" '6 13 20'
equal 'readings are counts over the scale' \
    "$(emd-sim blackbody -L 50 -s 4 --window 1,3 --bias 0 | cell radiance | grep -cE '^[0-9]+(\.(25|5|75))?$')" 50
same_on_any_threads blackbody emd-sim blackbody -L 100000
refuses 'a window the wrong way round' 2 'to a longer one' emd-sim blackbody --window 30,15
refuses 'a single wavelength' 2 'at least 2' emd-sim blackbody -L 1
refuses 'a radiance that overflows' 2 overflows emd-sim blackbody --truth rayleigh-jeans --window 1e-90,1

equal 'times are round' "$(emd-sim noise --duration 0.2 --interval 0.05 | cell t | xargs)" '0 0.05 0.1 0.15'
near 'noise has its variance' "$(emd-sim noise --sd 3 --tau 0.5 --duration 1e5 | cell value |
    awk '{ sum += $1 * $1 } END { print sum / NR }')" 9 0.15
same_on_any_threads noise emd-sim noise --duration 6e5
refuses 'a vanishing tau' 2 'times tau' emd-sim noise --tau 1e-20
