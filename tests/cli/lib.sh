# shellcheck shell=bash
# Sourced by every test of the filters, which then runs in a scratch folder of its own.
# Each case prints "ok" or "not ok"; the script fails if any case did.
set -u -o pipefail
export data=$EMD_SOURCE/tests/data examples=$EMD_SOURCE/share/examples
scratch=$(mktemp -d)
cd "$scratch" || exit 99
failures=0
trap 'status=$?; rm -rf "$scratch"; exit $((status || failures))' EXIT

# check NAME COMMAND...: the command succeeds.
check() {
    if "${@:2}"; then
        echo "ok - $1"
    else
        echo "not ok - $1"
        failures=$((failures + 1))
    fi
}

# equal NAME ACTUAL EXPECTED: two texts are the same, and not empty.
equal() {
    [[ $2 == "$3" ]] || printf '# got:      %s\n# expected: %s\n' "${2:0:2000}" "${3:0:2000}"
    check "$1" test -n "$2" -a "x$2" = "x$3"
}

# near NAME ACTUAL EXPECTED TOLERANCE: a number is close to another.
near() {
    check "$1 ($2 for $3)" awk -v x="$2" -v y="$3" -v tolerance="$4" \
        'BEGIN { exit !(x ~ /^-?[0-9]/ && x - y <= tolerance + 0 && y - x <= tolerance + 0) }'
}

# refuses NAME STATUS WORDS COMMAND...: the command exits with that status, prints nothing, and
# gives a one-line message that holds the words.
refuses() {
    "${@:4}" >refused.out 2>refused.err
    local outcome="status $?, $(($(wc -c <refused.out))) bytes, $(($(wc -l <refused.err))) line"
    grep -qF -- "$3" refused.err || outcome+=": $(cat refused.err)"
    equal "$1" "$outcome" "status $2, 0 bytes, 1 line"
}

# rows: a table without its comments.
rows() { grep -v '^#' "$@"; }

# cell COLUMN [KEY=VALUE...] <TABLE: that column of the rows that match.
cell() {
    rows - | awk -F '\t' '
        BEGIN { for (i = 1; i < ARGC; i++) wanted[i] = ARGV[i]; n = ARGC - 1; ARGC = 1 }
        NR == 1 { for (i = 1; i <= NF; i++) column[$i] = i; next }
        {
            for (i = 2; i <= n; i++) {
                at = index(wanted[i], "=")
                if ($column[substr(wanted[i], 1, at - 1)] != substr(wanted[i], at + 1)) next
            }
            if (wanted[1] in column) print $column[wanted[1]]
        }' "$@"
}

# columns TABLE NAME...: those columns, side by side.
columns() {
    if (($# == 2)); then cell "$2" <"$1"; else paste <(cell "$2" <"$1") <(columns "$1" "${@:3}"); fi
}

# same_on_any_threads NAME COMMAND...: the output is the same on 1, 2 and 7 threads.
same_on_any_threads() {
    "${@:2}" -j 1 >threads.1 && "${@:2}" -j 2 >threads.2 && "${@:2}" -j 7 >threads.7 &&
        test -s threads.1 && cmp threads.1 threads.2 && cmp threads.1 threads.7
    check "$1 gives the same bytes on 1, 2 and 7 threads" test $? = 0
}

# curves SCRIPT: the points that gnuplot itself draws from a script, as "x y curve".
curves() {
    rm -f points
    sed '/unset multiplot/d; s/set multiplot/set table "points"/; s/set format [xy] [^;'"'"']*//; s/^set format .*/set format "%.12g"/' "$1" |
        gnuplot -d -e 'type = "svg"' /dev/stdin >/dev/null 2>&1
    awk '/^# Curve [0-9]/ { curve++ } $NF == "i" { print $1, $2, curve }' points
}

# shows NAME SCRIPT <POINTS: each of these is among the points drawn.
shows() {
    equal "$1" "$(awk 'NR == FNR { drawn[sprintf("%.6g %.6g", $1, $2)]; next }
        { wanted++; missing += !(sprintf("%.6g %.6g", $1, $2) in drawn) } END { print (wanted > 0), missing }' <(curves "$2") -)" '1 0'
}

# texts SVG: its texts, a line each.
texts() { sed -n 's/.*<text>\(<tspan[^>]*>\)\?\([^<]*\)<.*/\2/p' "$1"; }
