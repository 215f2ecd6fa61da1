# The risk from about L of 40000 losses, picked evenly by multiples of the golden section.
# They come from the usual four seconds, read ten times as often: a longer recording loses its phase.
# As c vanishes, R is the integral of the quantile function.
emd-sim pyloric --seed 246 -L 40000 --interval 0.1 | emd-loss -o pyloric-losses.tsv
for length in 8 16 32 64 128 256 512 1024 2048 4096 8192 16384 32768; do
    awk -v L="$length" '/^#/ || $2 != "observed" || n[$1]++ * 0.618033988749895 % 1 < L / 40000' pyloric-losses.tsv |
        emd-bemd -c 1e-20 --paths 1 2>/dev/null | awk -v L="$length" '/^1e-20/ { print $2, L, $3, $5 }'
done | sed '1i model L averaged integrated' |
    emd-plot --as lines --log x --x-label 'Sample size L' --y-label 'Risk (nats)' -o "pyloric-sample-size.$type"
