# Limits, and failures of the world around a filter.
source "$EMD_SOURCE/tests/cli/lib.sh"
co2=$examples/co2.csv

emd-loss "$co2" >losses.tsv
refuses 'a full disk' 1 'stdout: No space left on device' sh -c 'emd-bemd losses.tsv >/dev/full'
refuses 'a full disk under --help' 1 'No space left on device' sh -c 'emd-bemd --help >/dev/full'
refuses 'an absent folder' 1 'absent/out.tsv: No such file' emd-ppf losses.tsv -o absent/out.tsv
equal 'a closed pipe ends quietly' "$({ emd-ppf losses.tsv | head -n 1; } 2>&1)" '# emd-table 1 quantiles'
equal 'so it does with SIGPIPE ignored' "$(trap '' PIPE && { emd-ppf losses.tsv | head -n 1; } 2>&1)" '# emd-table 1 quantiles'

mkdir kept
cp losses.tsv kept/table.tsv
chmod 640 kept/table.tsv
untouched() { check "$1 leaves the earlier file, and no other" test "$(ls -A kept) $(cksum <kept/table.tsv)" = "table.tsv $(cksum <losses.tsv)"; }
refuses 'a failed write' 1 'File too large' bash -c 'ulimit -f 100; emd-ppf kept/table.tsv -o kept/table.tsv'
untouched 'a failed write'
refuses 'bad input' 1 'empty' emd-ppf -o kept/table.tsv </dev/null
untouched 'bad input'
emd-bemd losses.tsv --print paths --paths 1e6 -o kept/table.tsv &
until compgen -G 'kept/.emd-*' >/dev/null || ! kill -0 $!; do sleep 0.01; done
kill $! && wait $!
untouched 'an interruption'
ln -s kept/table.tsv link.tsv
emd-ppf link.tsv -o link.tsv
equal 'the output may replace the input, through a link' \
    "$(stat -c %a kept/table.tsv) $(cksum <kept/table.tsv)" "640 $(emd-ppf losses.tsv | cksum)"
ln -s kept/new.tsv dangling.tsv
emd-ppf losses.tsv -o dangling.tsv
check 'a link to a new file stays a link' test -L dangling.tsv -a -s kept/new.tsv

# Each would wait for ever on its input, or simulate for days.
mkfifo silent
mkdir folder.svg
for command in emd-{bemd,calibrate,calplot,criteria,loss,plot,ppf} 'emd-fit -m planck' 'emd-sim circuit --duration 1e9'; do
    # shellcheck disable=SC2086 # a command may have arguments
    refuses "$command tries -o first" 1 'absent/out.svg: No such file' timeout 20 $command -o absent/out.svg <>silent
done
refuses 'a folder as the output' 1 'folder.svg: Is a directory' timeout 20 emd-ppf -o folder.svg <>silent
refuses 'too long a name' 1 'too long' timeout 20 emd-ppf -o "$(printf %0300d 0)" <>silent

emd-sim blackbody -L 100 >spectrum.tsv
ln -s /dev/stdout alias
for name in /dev/stdout /dev/stderr /dev/fd/3 alias log; do
    echo before >log
    { emd-sim blackbody -L 100 -o $name && echo after; } >>log 2>&1 3>&1
    check "-o $name adds to a log" cmp log <(echo before && cat spectrum.tsv && echo after)
done
{ echo before && emd-sim blackbody -L 100 -o /dev/stdout && echo after; } >log
check 'and keeps its place in a file' cmp log <(echo before && cat spectrum.tsv && echo after)

# A row that diverges is reported while the output is open.
echo 'cell AB AB4' >cell.circuit
printf 'AB.input\n-10000\n0\n' >inputs.tsv
warns() { emd-sim circuit cell.circuit --duration 100 --print bursts "$@"; }
warns --sweep - <inputs.tsv >open.tsv 2>warning
check 'a sweep warns' grep -q diverged warning
warns --sweep - -o closed.tsv <inputs.tsv 2>&-
check 'with standard error closed, no message lands in the output' cmp open.tsv closed.tsv
warns --sweep inputs.tsv -o all-closed.tsv <&- >&- 2>&-
check 'nor with all three closed' cmp <(rows open.tsv) <(rows all-closed.tsv)
emd-plot spectrum.tsv -o all-closed.svg <&- >&- 2>&-
check 'which does not disturb gnuplot' cmp all-closed.svg <(emd-plot --type svg spectrum.tsv)
refuses 'closed standard input' 1 'stdin: Bad file descriptor' sh -c 'emd-ppf <&-'
refuses 'closed standard output' 1 'stdout: Bad file descriptor' sh -c 'emd-ppf losses.tsv >&-'
refuses 'the same by name' 1 '/dev/stdout: Bad file descriptor' sh -c 'emd-ppf losses.tsv -o /dev/stdout >&-'

# within KB COMMAND...: no file may grow past that size, as on a disk that fills.
within() { (ulimit -f "$1" && "${@:2}"); }
emd-plot spectrum.tsv --size 40x30 -o whole.png
cp whole.png figure.png
room=$(($(emd-plot --script spectrum.tsv | wc -c) / 1024 + 2))
refuses 'no room for a figure' 1 'figure.png: File too large' within $room emd-plot spectrum.tsv --size 40x30 -o figure.png
refuses 'no room for its script' 1 'a temporary file' within 1 emd-plot spectrum.tsv -o figure.png
refuses 'no room for the quantiles behind it' 1 'a temporary file' within 100 emd-plot losses.tsv -o figure.png
refuses 'no temporary folder' 1 'a temporary file: absent: No such' env TMPDIR=absent emd-plot spectrum.tsv -o figure.png
check 'all leave the earlier figure' cmp whole.png figure.png
check 'a piped figure needs no room' cmp whole.png <(within $room emd-plot spectrum.tsv --size 40x30 --type png)
{ echo AB.Na && yes 100 | head -n 300000; } >sweep.tsv
refuses "no room for a sweep's rows" 1 'a temporary file' within 100 emd-sim circuit cell.circuit --sweep sweep.tsv --duration 1 --print spikes

# A stand-in for gnuplot draws what a child of a piped filter inherits.
mkdir stand-in
printf '#!/bin/sh\nenv | grep -E "SPIN|BLOCKTIME|RESTART"\nunset OMP_NUM_THREADS\nnproc\n' >stand-in/gnuplot
chmod +x stand-in/gnuplot
inherited() { env PATH="$PWD/stand-in:$PATH" OMP_NUM_THREADS=2 "$@" emd-plot spectrum.tsv | xargs; }
cores=$(env -u OMP_NUM_THREADS nproc)
equal 'our settings do not reach a child' "$(inherited)" "$cores"
equal "the user's do" "$(inherited GOMP_SPINCOUNT=7)" "GOMP_SPINCOUNT=7 $cores"
# OpenMP lists the cores that it finds each time that it is loaded.
places() { OMP_NUM_THREADS=2 OMP_PROC_BIND=true OMP_DISPLAY_ENV=true emd-ppf --version; }
places >places.txt 2>&1
equal 'OMP_PROC_BIND leaves a piped filter its cores' "$(places 2>&1 | grep OMP_PLACES)" "$(grep OMP_PLACES places.txt)"

emd-bemd -j 1 losses.tsv >verdict.tsv
for threads in 100000 4294967296 3000000000 2,100000 0 -1 many; do
    check "OMP_NUM_THREADS=$threads" cmp verdict.tsv <(OMP_NUM_THREADS=$threads emd-bemd losses.tsv 2>/dev/null)
done
refuses '-j 100000' 2 'the limit is 1024 threads' emd-bemd -j 100000 losses.tsv
for threads in 0 -1 2.5 1e30 many; do refuses "-j $threads" 2 'not a whole number' emd-bemd -j $threads losses.tsv; done

many() { awk -v n="$1" 'BEGIN { for (r = 0; r < 3; r++) for (i = 1; i <= n; i++) printf "%s%s", r ? r + i : "m" i, i < n ? "," : "\n" }'; }
many 1001 >many.csv
refuses 'too many models' 1 'limit of 1000 models' emd-bemd many.csv many.csv
many 100000 >wide.csv
equal '100000 columns' "$(emd-bemd --models m99999 wide.csv wide.csv | cell risk)" 100000.5
refuses 'too long a line' 1 'stdin:1: a line is longer than the limit' emd-ppf < <(tr '\0' 1 </dev/zero)

# The sanitisers reserve more address space than these limits allow.
if (ulimit -v 200000 && emd-ppf --version) &>/dev/null; then
    refuses 'too little memory' 1 'out of memory' bash -c 'ulimit -v 200000; emd-bemd -j 1 --paths 1e8 losses.tsv'
    refuses 'too little memory for the input' 1 'out of memory' \
        bash -c 'ulimit -v 100000; { echo observed,a; yes 1.5,2; } 2>/dev/null | emd-loss -j 1'
    mkdir empty
    (ulimit -v 200000 && emd-sim noise -j 1024 --duration 1e7 -o empty/noise.tsv) 2>/dev/null
    equal 'threads that cannot start leave no file' "$? $(ls -A empty)" '1 '
    refuses 'a limit under ulimit -v' 2 'limit' bash -c 'ulimit -v 100000; emd-bemd --res 40 losses.tsv'
fi

if command -v script >/dev/null; then
    check 'results are aligned on a terminal' grep -qE '^0.25  seasonal  1.315 ' <<<"$(script -qc 'emd-bemd losses.tsv' /dev/null </dev/null)"
fi
