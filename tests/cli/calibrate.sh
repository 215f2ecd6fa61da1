# Calibration: the studies, users' own models, broken runs, and reading the curves.
source "$EMD_SOURCE/tests/cli/lib.sh"
study=(emd-calibrate pyloric -L 400 --test-length 800 -c '0.25,4')
own="awk -f '$examples/experiment.awk'"

"${study[@]}" -n 20 >whole.tsv
equal 'a row per experiment and c' "$(rows whole.tsv | cut -f 1,2 | sed -n '1,3p;$p' | xargs)" 'experiment c 1 0.25 1 4 20 4'
equal 'a larger run extends a smaller' "$("${study[@]}" -n 3 | rows)" "$(rows whole.tsv | sed -n 1,7p)"
for i in 1 2 3; do "${study[@]}" -n 20 --shard $i/3; done >shards.tsv
equal 'shards hold the rows of the whole' "$(rows shards.tsv | sort -u)" "$(rows whole.tsv | sort)"
equal 'joined shards give the same bins' "$(emd-calplot --print bins shards.tsv | rows)" "$(emd-calplot --print bins whole.tsv | rows)"
refuses 'overlapping shards' 1 'experiment 1 at c = 0.25 is a duplicate' emd-calplot whole.tsv shards.tsv
if command -v parallel >/dev/null; then
    equal 'GNU parallel runs shards' "$(HOME=$PWD parallel --will-cite "${study[@]}" -n 20 -j 1 --shard '{}/3' ::: 1 2 3 | rows | sort -u)" \
        "$(rows whole.tsv | sort)"
fi
same_on_any_threads 'emd-calibrate pyloric' "${study[@]}" -n 34
same_on_any_threads 'emd-calibrate blackbody' emd-calibrate blackbody -n 9 -c 1
same_on_any_threads 'emd-calibrate --exec' emd-calibrate --exec "$own" -n 9

"${study[@]}" --replay 7 >replay.tsv
equal 'a replayed experiment gives its B through emd-ppf and emd-bemd' \
    "$(emd-ppf replay.tsv | emd-bemd 2>/dev/null -c 0.25,4 --paths 256 --seed "$(cell seed experiment=7 c=4 <whole.tsv)" --print pairs | cell bemd a=LP2)" \
    "$(cell bemd experiment=7 <whole.tsv)"
equal 'and its bconf from the test losses' \
    "$(awk '$2 == "test" { sum[$1] += $3 } END { print sum["LP2"] < sum["LP3"] }' replay.tsv)" "$(cell bconf experiment=7 c=4 <whole.tsv)"
equal 'without an input, the truth always wins' \
    "$(emd-calibrate pyloric -L 400 --test-length 2000 -c 1 -n 16 --input none | rows | awk 'NR > 1 { right += $4 == ($8 == "LP2") } END { print right }')" 16
equal 'a distribution can be overridden' "$("${study[@]}" -n 4 --noise-width 2^1 --noise uniform | cell width c=4 | xargs)" '2 2 2 2'
equal 'there are 48 panels' "$(emd-calibrate pyloric --all -n 1 -L 10 --test-length 10 -c 1 | cell panel | sort -u | wc -l)" 48
refuses 'a negative draw' 2 'experiment 1: input_sd was drawn as -' "${study[@]}" --input-sd 'normal(-5,0.1)'
for name in infrared microwave bias; do
    equal "black bodies: $name" "$(emd-calibrate blackbody --distribution $name -n 12 -c 1 | cell truth | sort -u | xargs)" 'planck rayleigh-jeans'
done

emd-calibrate --exec "$own" --label own -n 24 >own.tsv
for i in {1..24}; do
    EMD_SEED=$(cell seed experiment="$i" c=1 <own.tsv) sh -c "$own" | awk -v i="$i" '{ print (NR > 1 ? i : "experiment"), $0 }'
done >stream.txt
equal 'the example varies with its seed' "$(cell bconf <own.tsv | sort -u | xargs)" '0 1'
equal 'each command gets its own seed' "$(cell seed c=1 <own.tsv | sort -u | wc -l)" 24
equal 'a stream of losses gives what the command gives' "$(emd-calibrate --label own <stream.txt | rows)" "$(rows own.tsv)"
equal 'a stream can be sharded' "$(emd-calibrate --shard 2/10 -c 1 stream.txt | cell experiment | xargs)" '2 12 22'
equal '--pair turns the comparison round' "$(emd-calibrate --pair curve,line -n 9 -c 1 stream.txt | cell bconf | tr 01 10)" \
    "$(cell bconf c=1 <own.tsv | sed -n 1,9p)"
refuses 'a command that fails' 1 'experiment 1: the command failed with status 3' emd-calibrate --exec 'exit 3'
refuses 'a command that prints nonsense' 1 'experiment 1: output:1: no column is named "model"' emd-calibrate --exec 'echo hello'
refuses 'one that never stops printing it' 1 'experiment 1: output:1: no column' emd-calibrate --exec 'yes 2>/dev/null'
refuses 'no test set' 1 'experiment 1: model "line" has 0 test losses' emd-calibrate --exec "$own | grep -v test"
refuses 'an output that is the input' 2 'is the input' emd-calibrate stream.txt -o stream.txt
refuses 'a failure at the start' 1 'status 1' emd-calibrate --exec false -o own.tsv
equal 'leaves the earlier file' "$(cell experiment c=1 <own.tsv | wc -l)" 24

# The command kills the run, or fails, at experiment 9 for as long as a file says so.
fragile=(emd-calibrate -n 16 --exec "[ \$EMD_EXPERIMENT != 9 ] || [ ! -e trouble ] || . ./trouble; $own")
"${fragile[@]}" -o unbroken.tsv
echo 'kill -9 $PPID; exit' >trouble
{ "${fragile[@]}" -j 1 -o killed.tsv; } 2>/dev/null
equal 'a killed run keeps its experiments, and lacks its end' "$(tail -n 1 killed.tsv | cut -f 1,2)" $'8\t16'
echo 'exit 1' >trouble
refuses 'a failure on the way' 1 'experiment 9: the command failed' "${fragile[@]}" -j 3 -o failed.tsv
check 'keeps the same' cmp killed.tsv failed.tsv
rm trouble
refuses 'an unfinished table' 1 'cut short' emd-calplot killed.tsv
refuses 'overwriting an unfinished run' 1 'give --resume' "${fragile[@]}" -o killed.tsv
refuses 'or with other settings' 1 'an unfinished run' emd-calibrate blackbody -n 1 -o killed.tsv
refuses 'or by a replay' 1 'an unfinished run' emd-calibrate blackbody --replay 1 -o killed.tsv
check 'which leave it as it was' cmp killed.tsv failed.tsv
cat unbroken.tsv whole.tsv >joined.tsv
refuses 'resuming joined tables' 1 'joins several tables' "${fragile[@]}" --resume -o joined.tsv
refuses 'resuming with other settings' 1 'other settings' "${fragile[@]}" --seed 2 --resume -o killed.tsv
refuses 'resuming a longer run' 1 'not the start of this run' "${fragile[@]}" -n 5 --resume -o killed.tsv
resumes() { "${fragile[@]}" --resume -o "$1" && cmp "$1" unbroken.tsv; }
check 'a killed run resumes' resumes killed.tsv
check 'so does a finished one' resumes killed.tsv
for bytes in 0 30 900 -9 -3; do
    head -c "$bytes" unbroken.tsv >cut.tsv
    check "and one cut at byte $bytes" resumes cut.tsv
done
refuses 'a full disk' 1 'File too large' bash -c 'ulimit -f 4; "$@" -o full.tsv' - "${fragile[@]}"
check 'is resumed too' resumes full.tsv
emd-calibrate stream.txt -o piped.tsv
head -n 40 piped.tsv >cut.tsv
emd-calibrate stream.txt --resume -o cut.tsv
check 'a stream resumes' cmp cut.tsv piped.tsv

sed 's/version=[^\t]*/version=0.0.1-rc1/' failed.tsv >version.tsv
"${fragile[@]}" --resume -o version.tsv
equal 'a run resumes under another version' "$(rows version.tsv)" "$(rows unbroken.tsv)"

# soon COMMAND...: it succeeds within ten seconds.
soon() {
    local try
    for ((try = 0; try < 500; try++)); do
        "$@" && return
        sleep 0.02
    done
    return 1
}
held=(emd-calibrate -n 2 -j 1 --resume -o twice.tsv --exec "touch begun; until [ -e go ]; do sleep 0.02; done; $own")
"${held[@]}" &
soon test -e begun
refuses 'a second run on a new file' 1 'another run is writing it' "${held[@]}"
touch go
check 'the first goes on' wait $!
equal 'and its table is whole' "$(cell bemd <twice.tsv)" "$(cell bemd <own.tsv | sed -n 1,10p)"
refuses 'a run that fails at once' 1 'status 1' emd-calibrate --exec false -o none.tsv
check 'leaves no file' test ! -e none.tsv
echo earlier >log
emd-calibrate --exec "$own" -n 1 -o /dev/stdout >>log
equal 'a log is added to' "$(sed -n '1p;$p' log | xargs)" 'earlier # end'
if strace -o /dev/null true 2>/dev/null; then
    traced() { ASAN_OPTIONS=detect_leaks=0 strace -f -o calls.txt "$@"; }
    refuses 'a file system without locks' 1 'cannot be locked' \
        traced -e trace=flock -e inject=flock:error=ENOLCK emd-calibrate stream.txt -o piped.tsv
    check 'keeps its file' cmp cut.tsv piped.tsv
    refuses 'a disk that fails to sync' 1 'Input/output error' \
        traced -e trace=fsync -e inject=fsync:error=EIO emd-calibrate stream.txt -o synced.tsv
    equal 'stops the run at that experiment' "$(tail -n 1 synced.tsv | cut -f 1)" 1
fi

# Every descendant holds the pipe, so cat ends only when they all have. A background job may inherit
# SIGINT and SIGHUP as ignored.
mkfifo alive
for signal in TERM INT HUP; do
    timeout 10 cat alive >$signal.txt &
    reader=$!
    env --default-signal emd-calibrate -n 1 --exec "exec 3>alive; sh -c 'sleep 20 & echo started >&3; wait' | cat; sleep 20" &
    soon test -s $signal.txt
    { kill -s $signal $! && wait $!; } 2>/dev/null
    check "SIG$signal ends the command and its descendants" wait $reader
done
if command -v ps >/dev/null; then
    timeout 10 cat alive >KILL.txt &
    reader=$!
    emd-calibrate -n 1 --exec "exec 3>alive; timeout 20 sh -c 'echo started >&3; sleep 20'; :" &
    soon test -s KILL.txt
    { kill -s KILL $! && wait $!; } 2>/dev/null
    check 'so does SIGKILL, and in a group of their own' wait $reader
fi

shuffled="$own | awk -v n=\$EMD_EXPERIMENT 'NR > 1 && n % 2 == 0 && \$1 == \"line\" { late[++k] = \$0; next }
    { print } END { for (i = 1; i <= k; i++) print late[i] }'"
turning=(emd-calibrate --exec "$shuffled" --label own -n 6)
"${turning[@]}" >turning.tsv
equal 'models in varying order are put in one' "$(rows turning.tsv)" "$(rows own.tsv | sed -n 1,31p)"
head -n 9 turning.tsv >cut.tsv
"${turning[@]}" --resume -o cut.tsv
check 'also on resuming' cmp cut.tsv turning.tsv
equal 'and in shards that began differently' \
    "$(for i in 1 2; do "${turning[@]}" --shard $i/2; done | emd-calplot --print experiments | rows)" \
    "$(emd-calplot --print experiments turning.tsv | rows)"

awk 'NR > 1 { $4 = sprintf("%.17g", 1024 * $4) } $1 <= 4 || NR == 1' stream.txt >scaled.txt
method() { sed -n 's/^# method\t//p' | xargs; }
equal "the losses' unit does not change B" "$(emd-calibrate scaled.txt | cell bemd)" "$(cell bemd <own.tsv | sed -n 1,20p)"
equal '--unit divides them' "$(emd-calibrate --unit 1024 scaled.txt | cell bemd)" "$(emd-calibrate --unit 1 -n 4 stream.txt | cell bemd)"
check 'and matters' test "$(emd-calibrate --unit 1 scaled.txt | cell bemd)" != "$(emd-calibrate scaled.txt | cell bemd)"
equal 'the method is on record' "$(method <own.tsv)" 'unit=spread counts=matched'
equal 'for log densities' "$(method <whole.tsv)" 'unit=1 counts=matched'
equal 'and under --res' "$(emd-calibrate --res 4 scaled.txt | method)" 'unit=1 counts=unmatched res=4'
{ emd-calibrate --label x -c 1 --shard 1/2 scaled.txt && emd-calibrate --label x -c 1 --shard 2/2 --unit 3 scaled.txt; } |
    emd-calplot --print verdicts >methods.tsv
equal 'runs of different methods are not pooled' "$(cell panel <methods.tsv | paste -sd ';')" \
    'x (unit from the spread, matched counts);x (unit 3, matched counts)'
check 'and a remark says so' grep -q 'different methods' methods.tsv

# Runs that release 0.1.0 left unfinished.
cp "$data"/unfinished/*.tsv "$examples/experiment.awk" .
chmod u+w ./*.tsv
old=(emd-calibrate --exec 'awk -f experiment.awk' -n 4 -c '0.25,4')
"${old[@]}" --resume -o command.tsv 2>said.txt
check 'an old run of a command is computed again' cmp command.tsv <("${old[@]}")
check 'its old rows are kept' cmp command.tsv.old "$data/unfinished/command.tsv"
check 'and it says where' grep -q 'kept in command.tsv.old' said.txt
"${old[@]}" --res 5 --resume -o grid.tsv
equal 'under --res it goes on' "$(head -n 7 grid.tsv; cell experiment c=4 <grid.tsv)" "$(head -n 7 "$data/unfinished/grid.tsv"; seq 4)"
old=(emd-calibrate blackbody -n 4 -c '0.25,4')
"${old[@]}" --resume -o blackbody.tsv
equal 'so does a study with equal counts' "$(head -n 7 blackbody.tsv)" "$(head -n 7 "$data/unfinished/blackbody.tsv")"
equal "whose old rows are today's" "$(cell bemd <blackbody.tsv | xargs printf '%.3f ')" "$("${old[@]}" | cell bemd | xargs printf '%.3f ')"
equal 'and pool with new ones' "$(emd-calplot --print verdicts blackbody.tsv <("${old[@]}" --seed 2) | cell n c=4)" 8

# curve C B BCONF: 512 experiments, with B and the chance of bconf as awk expressions in u, which
# runs from 0 to 1. Outcomes are dealt evenly, so each bin's share is that chance.
curve() {
    awk -v c="$1" "BEGIN { print \"experiment c bemd bconf\"; for (i = 0; i < 512; i++) {
        u = (i + 0.5) / 512; owed += $3; won = owed >= 0.5; owed -= won; print i, c, $2, won } }"
}
verdict() { curve 1 "$@" | emd-calplot --print verdicts | cell verdict; }
equal 'a curve on the diagonal is not overconfident, but has few calls' "$(verdict u u)" 'not shown'
equal 'a shallow curve' "$(verdict u '0.3 + 0.4 * u')" overconfident
signs() { curve 1 "$@" | emd-calplot --print verdicts | sed -n 's/# Signs of a poor design in stdin: //p'; }
equal 'a falling curve' "$(signs u '1 - u')" 'falling.'
equal 'no ambiguous experiments' "$(signs '(u > 0.5)' '(u > 0.5)')" 'B piled at 0 and 1.'
equal 'no decidable experiments' "$(signs '0.48 + 0.04 * u' u)" 'B piled at 1/2.'
equal 'one model always wins' "$(signs '0.5 + u / 2' 1)" 'B skewed to one side, bconf almost always the same, flat.'
{ curve 0.1 u '0.3 + 0.4 * u' && curve 1 u '(u > 0.5)' && curve 4 '0.2 + 0.6 * u' '(u > 0.5)'; } >three.txt

# calls C CALLS WRONG [PANEL]: 512 experiments with so many calls, at B = 0.95 and 0.05 in turn.
# In the others B is 0.7 or 0.3, and right.
calls() {
    awk -v c="$1" -v calls="$2" -v wrong="$3" -v panel="${4:-p}" 'BEGIN { print "experiment c bemd bconf panel"
        for (i = 0; i < 512; i++) print i, c, i < calls ? (i % 2 ? 0.95 : 0.05) : (i % 2 ? 0.7 : 0.3), (i + (i < wrong)) % 2, panel }'
}
in_panel() { sed '1s/$/ panel/; 1!s/$/ p/'; }
advice() { emd-calplot --print verdicts "$@" | sed -n 's/^# \(Recommended\|Try\|That\)/\1/p' | xargs; }
calls 1 200 4 | emd-calplot --print verdicts >calls.tsv
equal 'calls are counted, and the wrong ones' "$(rows calls.tsv | cut -f 6,8-10 | tail -n 1 | xargs)" 'acceptable 200 4 0.02'
# R: prop.test(4, 200, conf.level = 0.9)
near "Wilson's lower bound" "$(cell low <calls.tsv)" 0.0074791 1e-7
near 'and upper' "$(cell high <calls.tsv)" 0.04715366 1e-7
standing() { calls 1 "$@" | emd-calplot --print verdicts | cell verdict; }
equal 'one more wrong call, and it is not shown' "$(standing 200 5)" 'not shown'
equal '70 right calls are the fewest that show it' "$(standing 69 0), $(standing 70 0)" 'not shown, acceptable'
equal 'a share that is shown to be too high' "$(standing 200 16)" 'often wrong'
{ curve 0.1 u '0.3 + 0.4 * u' | in_panel && calls 1 200 0 && calls 4 100 0; } >list.txt
equal 'the smallest acceptable c is recommended' "$(advice list.txt)" 'Recommended: c = 1.'
equal 'the size of the bins has no say' "$(advice --bin-size 512 list.txt)" 'Recommended: c = 1.'
equal 'nor has a smaller c with B piled at the ends' "$({ cat list.txt && curve 0.001 '(u > 0.5)' u | in_panel; } | advice)" 'Recommended: c = 1.'
equal 'a poor design does not withhold advice, which has all its digits' "$(curve 0.0009765625 '(u > 0.5)' '(u > 0.5)' | advice)" \
    'Recommended: c = 0.0009765625. That is at the edge of the list: a smaller c may be acceptable too, and would reject more.'
check 'the other edge' grep -q 'c = 2. That is at the edge of the list: no larger' <(advice <(calls 1 200 5) <(calls 2 200 0))
# A share of 0.03 needs 0.02 n - 1/2 >= 1.645 sqrt(0.0475 n): 370 calls, or 948 experiments.
equal 'more experiments would help' "$(calls 1 200 6 | advice)" \
    'Try more experiments (about 950 in all for c = 1, if its share of wrong calls holds).'
equal 'or a larger c' "$(calls 1 200 40 | advice)" 'Try values of c above 1.'
equal 'or a smaller' "$(calls 1 0 0 | advice)" 'Try values of c below 1.'
equal 'or one between' "$(advice <(calls 1 200 40) <(calls 16 0 0))" 'Try values of c between 1 and 16.'
equal 'but not above a large c that misleads' "$(advice <(calls 1 200 40) <(calls 16 0 0) <(curve 64 '0.2 + 0.6 * u' '1 - u' | in_panel))" \
    'Try values of c between 1 and 16.'
check 'an easy panel does not hide a hard one' grep -q '^Try' <(advice <(calls 1 512 0 easy) <(calls 1 100 7 hard))
check 'one without calls has no say' grep -q '^Recommended' <(advice <(calls 1 200 0 easy) <(calls 1 0 0 silent))
emd-calplot -c 1 --print bins three.txt >bins.tsv
equal 'bins hold a sixteenth each' "$(cell n <bins.tsv | uniq -c | xargs)" '16 32'
near "a bin's mean B" "$(cell bemd bin=1 <bins.tsv)" 0.03125 1e-6
near "Wilson's interval for 0 of 32" "$(cell high bin=1 <bins.tsv)" 0.107179 1e-6
equal "a bin's experiments" "$(emd-calplot -c 1 --print experiments three.txt | cell experiment bin=2 | xargs)" "$(seq 32 63 | xargs)"
near 'ties in B are not broken by bconf' "$(curve 1 0.5 '(u > 0.5)' | emd-calplot --print bins | cell bconf bin=1)" 0.5 0.1
refuses 'a B out of range' 1 'stdin:2: column "bemd": 2 is not from 0 to 1' emd-calplot < <(curve 1 2 u)
of_pair() { curve 1 u u | awk -v pair="$1" '{ print $0, NR == 1 ? "a b panel" : pair " study" }'; }
emd-calplot --print verdicts <(of_pair 'P Q') <(of_pair 'X Y') <(of_pair 'Q P') >pairs.tsv
equal 'each pair has its own panel' "$(cell panel <pairs.tsv | paste -sd ,)" 'study: P vs Q,study: X vs Y,study: Q vs P'
equal 'with its own experiments' "$(cell n <pairs.tsv | xargs)" '512 512 512'
refuses 'the same pair twice' 1 'shards overlap' emd-calplot <(of_pair 'P Q') <(of_pair 'X Y') <(of_pair 'P Q')
