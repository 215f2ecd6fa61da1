# Each allocation of a small run fails in turn. The filter must then say that memory ran out and
# leave its table unfinished, or else give its usual result.
source "$EMD_SOURCE/tests/cli/lib.sh"
cc -D_GNU_SOURCE -shared -fPIC "$EMD_SOURCE/tests/cli/failing-malloc.c" -o failing.so -ldl || exit 99

# A sanitised filter, which cannot run in so little address space, is slow to start.
step=1
(ulimit -v 200000 && emd-ppf --version) &>/dev/null || step=11
export ASAN_OPTIONS=${ASAN_OPTIONS-}:verify_asan_link_order=0

# With a pipe for its input, a filter would restart itself without the failing library.
failing() { FAIL_ALLOCATION=$1 LD_PRELOAD=$scratch/failing.so "${@:2}" -j 1 </dev/null >stdout 2>stderr; }

# survives COMMAND...
survives() {
    local count expected result message status n faults=0
    failing 0 "$@"
    count=$(tail -n 1 stderr)
    read -rd '' expected <stdout
    for ((n = 1; n <= count; n += step)); do
        failing $n "$@"
        status=$?
        read -rd '' result <stdout
        read -rd '' message <stderr
        [[ $status == 0 && $result == "$expected" ]] && continue
        [[ $status == 1 && $message == *memory* && $result != *'# end' ]] && continue
        echo "# allocation $n: status $status: ${message%%$'\n'*}"
        faults=$((faults + 1))
    done
    check "$* survives each of $count allocations" test $faults = 0 -a "$count" -gt 5 -a -n "$expected"
}

emd-sim blackbody -L 24 >spectrum.tsv
models=(-y radiance -m planck -m 'falling = a / lambda_um')
emd-fit "${models[@]}" spectrum.tsv >predictions.tsv
emd-loss --synthetic-count 20 predictions.tsv >losses.tsv
emd-calibrate blackbody -n 8 -L 24 -c 0.5 --paths 16 >calibration.tsv
for model in 1 2; do
    awk -v m=$model 'BEGIN { print "a,b,c"; for (i = 0; i < 40; i++) print -sin(i) ^ 2 * m "," (-cos(3 * i) ^ 2) "," (-1 - i % 7 / 9) }' >draws$model.csv
done
printf 'cell AB AB4\ncell LP LP2\nsynapse AB LP glutamate 3\n' >pair.circuit
printf 'LP.Na\n100\n120\n' >sweep.tsv

survives emd-sim blackbody -L 24
survives emd-sim noise --duration 10
survives emd-sim circuit pair.circuit --sweep sweep.tsv --duration 20 --print spikes
survives emd-fit -y radiance -m 'falling = a / lambda_um' spectrum.tsv
survives emd-loss --synthetic-count 20 predictions.tsv
survives emd-ppf losses.tsv
survives emd-bemd --paths 16 --format aligned losses.tsv
survives emd-criteria draws1.csv draws2.csv
survives emd-criteria "${models[@]}" --in-sample --prior 'a=loguniform(1,1e4)' --live 24 --draws 40 \
    --paths 16 spectrum.tsv
survives emd-calibrate blackbody -n 1 -L 24 -c 0.5 --paths 16
survives emd-calplot --script calibration.tsv
survives emd-plot --script losses.tsv
