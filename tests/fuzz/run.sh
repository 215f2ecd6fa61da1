#!/usr/bin/env bash
# run.sh SECONDS [TARGET]...: fuzz each parser for that long under ASan and UBSan, in fuzz/.
# Needs clang with libFuzzer. The corpora are kept, so a later run goes on from them.
set -euo pipefail
seconds=$1
targets=("${@:2}")
((${#targets[@]})) || targets=(table circuit formula distribution)
flags=(-O1 -g '-fsanitize=address,undefined' -fno-sanitize-recover=all)

seed_tables() {
    local i=0 losses=(emd-loss --synthetic-count 3 --models 'line,cubic')
    keep() { i=$((i + 1)) && cat >"corpus/table/seed$i"; }
    head -n 5 "$EMD_SOURCE/share/examples/co2.csv" >co2.csv
    "${losses[@]}" co2.csv >losses.tsv
    keep <co2.csv
    keep <losses.tsv
    keep <<<$'Title;\r\n"";"a";"b"\r\n"1";1,5;NA\r\n# note\r\n"2";TRUE;#N/A'
    keep <<<$'# save_warmup = 1\nlp__,log_lik.1\n1,2\n# Adaptation terminated\n1,2\n3,4'
    keep < <(emd-ppf --res 1 losses.tsv)
    keep < <(emd-ppf losses.tsv)
    keep < <(emd-calibrate blackbody -n 3 -c 1)
    for table in summary pairs samples paths; do keep < <(emd-bemd --res 1 --paths 2 --print $table losses.tsv); done
    for table in voltages spikes bursts wiring; do
        keep < <(emd-sim circuit "$EMD_SOURCE/share/circuits/triphasic.circuit" --duration 20 --interval 5 --print $table)
    done
    for table in summary values ratios pointwise; do keep < <(emd-criteria --print $table a=co2.csv b=co2.csv 2>/dev/null); done
}

mkdir -p fuzz/corpus/{table,circuit,formula,distribution}
cd fuzz
if [[ ! -f Makefile ]]; then
    seed_tables
    cp "$EMD_SOURCE"/share/circuits/* corpus/circuit
    echo 'm = a*exp(-b*x)^2 + sin(`a b`)/pi ** 1e-3; scale = s*sqrt(abs(x))' >corpus/formula/seed
    echo 'm = if(x != 0, u, k[g]), lgamma(mod(x, 2)); u = logistic(b[x]*(g == "p")); scale[z] = sigma[g]*prediction[y]' >corpus/formula/outputs
    printf '# two\r\nm = normcdf(a +\n floor(x))\nloss = binomial # a law\ntrials = 3\n\nn = a\nloss = student\ndf = 2\n' >corpus/formula/file
    echo 'm = S; dS/dx = k[g]*u - S^2*(x > c); u = R*`a b`; dR/dx = -1e5*(R - floor(x)); S(-1) = a; R(-2/2) = (g == "p")' >corpus/formula/states
    for family in uniform loguniform normal lognormal; do printf '%s' "$family(2^-6, e^1.5e0)" >"corpus/distribution/$family"; done
    "$EMD_SOURCE/configure" -q --disable-clones CC=clang CFLAGS="${flags[*]} -fsanitize=fuzzer-no-link"
fi
make -s -j "$(nproc)" libparts.la >/dev/null

for target in "${targets[@]}"; do
    # shellcheck disable=SC2046 # the flags are separate words
    clang "${flags[@]}" -fsanitize=fuzzer -fopenmp -D_GNU_SOURCE -I"$EMD_SOURCE/include" -o "$target" \
        "$EMD_SOURCE/tests/fuzz/$target.c" .libs/libparts.a $(pkg-config --cflags --libs gsl fftw3)
    ASAN_OPTIONS=quarantine_size_mb=16:malloc_context_size=2 OMP_NUM_THREADS=1 "./$target" -max_total_time="$seconds" -max_len=4096 -timeout=10 "corpus/$target" 2>"$target.log" ||
        { tail -n 40 "$target.log" >&2 && exit 1; }
    echo "$target: $(tail -n 1 "$target.log")"
done
