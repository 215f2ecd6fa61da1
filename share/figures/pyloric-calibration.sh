# The paper's six main panels, and the same pairs under inputs that span the ambiguous range.
panels=(--all --tau short --noise gaussian --width low --resume)
for input in weak strong wide; do
    emd-calibrate pyloric "${panels[@]}" --input "$input" -o "pyloric-$input.tsv"
done
emd-calplot pyloric-weak.tsv pyloric-strong.tsv -o "pyloric-calibration.$type" >pyloric-calibration.txt
emd-calplot pyloric-wide.tsv -o "pyloric-calibration-wide.$type" >pyloric-calibration-wide.txt
