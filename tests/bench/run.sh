#!/usr/bin/env bash
# Runs the benchmarks named, or all, each in a scratch folder. docs/benchmarks.md explains them.
set -u -o pipefail
export bench=$EMD_SOURCE/tests/bench programs=$PWD/tests/bench examples=$EMD_SOURCE/share/examples
export LC_ALL=C wall cpu peak

# measure THREADS COMMAND: the fastest of several runs of a shell command, whose output is
# dropped. Sets wall and cpu (seconds) and peak (MB, of the largest process).
measure() {
    local figures
    figures=$(OMP_NUM_THREADS=$1 OPENBLAS_NUM_THREADS=$1 "$programs/measure" "$2") || exit
    read -r wall cpu peak <<<"$figures"
}

# process LABEL COMMAND: a row of times on one and two threads. Leaves the one-thread figures in
# wall, cpu and peak.
process() {
    measure 2 "$2"
    local wall2=$wall peak2=$peak
    measure 1 "$2"
    printf '%-58s %9.4f s %9.4f s %5.2fx %6.0f MB\n' "$1" "$wall" "$wall2" \
        "$(calc "$wall / $wall2")" "$(calc "($peak > $peak2 ? $peak : $peak2)")"
}

# figure LABEL VALUE UNIT: a row with one number.
figure() { printf '%-58s %9.6g %s\n' "$1" "$(printf %.3g "$2")" "$3"; }

# figures <LINES: the same for each line of a label, a value and a unit, separated by tabs.
figures() { while IFS=$'\t' read -r label value unit; do figure "$label" "$value" "$unit"; done; }

calc() { awk "BEGIN { print $1 }"; }

# python_has MODULE, r_has PACKAGE: is that peer installed? If not, say that it is skipped.
skipped() { printf '%-58s skipped: %s\n' "$1" "$2" && false; }
python_has() {
    "${EMD_BENCH_PYTHON:-false}" -c "import $1" 2>/dev/null ||
        skipped "$1" "set EMD_BENCH_PYTHON to a Python that has it"
}
r_has() { Rscript -e "library($1)" &>/dev/null || skipped "$1" "not installed in R"; }

(($#)) || for file in "$bench"/*.bench.sh; do set -- "$@" "$(basename "$file" .bench.sh)"; done
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
for name; do
    printf '\n%-58s %11s %11s %6s %9s\n' "== $name" '1 thread' '2 threads' gain memory
    mkdir "$scratch/$name"
    # shellcheck source=/dev/null
    (cd "$scratch/$name" && source "$bench/$name.bench.sh") || exit
    rm -rf "${scratch:?}/$name"
done
