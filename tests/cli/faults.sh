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
    refuses 'a limit under ulimit -v' 2 'limit' bash -c 'ulimit -v 100000; emd-bemd --res 40 losses.tsv'
fi

if command -v script >/dev/null; then
    check 'results are aligned on a terminal' grep -qE '^0.25  seasonal  1.315 ' <<<"$(script -qc 'emd-bemd losses.tsv' /dev/null </dev/null)"
fi
