# The three observation noises: what the electrode adds to a cell that has no input.
noise() {
    emd-sim pyloric --truth LP2 --candidates LP2 --input-sd 0 --no-digitise -L 100000 --noise "$1" |
        awk -v name="$1" '/^#/ { next } { print $1 == "t" ? name : $2 - $3 }'
}
paste <(noise gaussian) <(noise cauchy) <(noise uniform) |
    emd-plot --as histogram --from -8 --to 8 --x-label 'Observation noise (mV)' -o "pyloric-noises.$type"
