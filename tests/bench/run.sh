#!/usr/bin/env bash
# Runs the benchmarks named, or all, each in a scratch folder. docs/benchmarks.md explains them.
set -u -o pipefail
export bench=$EMD_SOURCE/tests/bench programs=$PWD/tests/bench examples=$EMD_SOURCE/share/examples
export LC_ALL=C wall cpu peak

# measure [--gain] COMMAND: see measure.c. Sets wall and cpu (seconds, on one thread) and peak (MB,
# of the largest process), and with --gain also wall2, gain and ceiling.
measure() {
    local figures
    figures=$("$programs/measure" "$@") || exit
    read -r wall cpu peak wall2 gain ceiling <<<"$figures"
}

# process LABEL COMMAND: a row of times on one and two threads.
process() {
    measure --gain "$2"
    printf '%-58s %9.4f s %9.4f s %6s %8s %6.0f MB\n' "$1" "$wall" "$wall2" "$gain" "${ceiling#0.00}" "$peak"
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
    printf '\n%-58s %11s %11s %6s %8s %9s\n' "== $name" '1 thread' '2 threads' gain '2 copies' memory
    mkdir "$scratch/$name"
    # shellcheck source=/dev/null
    (cd "$scratch/$name" && source "$bench/$name.bench.sh") || exit
    rm -rf "${scratch:?}/$name"
done
