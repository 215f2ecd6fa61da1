# Files as users save them give the result of a clean one, or a message that names the cause.
source "$EMD_SOURCE/tests/cli/lib.sh"

# The squared errors of (1.5, 1, 2), (2.25, 2, 0) and (-3, -1, -3.5), worked by hand.
expected='0.25 0.0625 4 0.25 5.0625 0.25'
losses() { emd-loss --loss squared --synthetic-count 2 "$@" | cell loss source=observed | xargs; }
reads() { equal "$1" "$(printf '%b' "$2" | losses "${@:3}" 2>/dev/null)" "$expected"; }
rejects() { refuses "$1" 1 "$2" emd-loss "${@:4}" < <(printf '%b' "$3"); }
body='1.5,1,2\n2.25,2,0\n-3,-1,-3.5\n' csv='observed,a,b\n'$body european='1,5;1;2\n2,25;2;0\n-3;-1;-3,5\n'

reads commas "$csv"
reads tabs "${csv//,/\\t}"
reads semicolons "${csv//,/;}"
reads 'semicolons with decimal commas' "observed;a;b\n$european"
reads 'tabs with decimal commas' "observed\ta\tb\n${european//;/\\t}"
reads 'quoted decimal commas' 'observed,a,b\n"1,5",1,2\n"2,25",2,0\n-3,-1,"-3,5"\n'
reads 'runs of spaces' '  observed   a  b\n 1.5  1   2 \n 2.25 2\t0\n-3   -1  -3.5\n'
reads 'spaces around cells' "${csv//,/ , }"
reads CRLF "${csv//\\n/\\r\\n}"
reads 'bare carriage returns' "${csv//\\n/\\r}"
reads 'a byte-order mark' "\xef\xbb\xbf$csv"
reads 'a byte-order mark before a quote' "\xef\xbb\xbf\"observed\",a,b\n$body"
reads 'no final newline' "${csv%\\n}"
reads 'blank and empty rows' "\n${csv//\\n/\\n\\n},,\n,,\n"
reads 'trailing separators' "${csv//\\n/,,\\n}"
reads 'trailing separators on rows only' "observed,a,b\n${body//\\n/,\\n}"
reads comments "# 1,2,3\n${csv//\\n/\\n# 4,5,6\\n}"
reads 'a title' "My three results\n$csv"
reads 'a padded title with a comma and a date' "Results,,\nExported 2026-03-01,by me,\n,,\n$csv"
reads 'a title above spaces' "My three results\n${csv//,/ }"
reads 'quoted cells' '"observed","a","b"\n"1.5","1","2"\n"2.25","2","0"\n"-3","-1","-3.5"\n'
reads 'another letter case' "OBSERVED,a,b\n$body"
reads 'no header' "$body" -y V1
reads "pandas' index" ',observed,a,b\n0,1.5,1,2\n1,2.25,2,0\n2,-3,-1,-3.5\n'
reads "pandas' numbered columns" "0,1,2\n$body" -y 0
reads "pandas' index and numbered columns" ',0,1,2\n0,1.5,1,2\n1,2.25,2,0\n2,-3,-1,-3.5\n' -y 0
reads "R's write.csv" '"","observed","a","b"\n"1",1.5,1,2\n"2",2.25,2,0\n"3",-3,-1,-3.5\n'
reads "R's write.csv2" '"";"observed";"a";"b"\n"1";1,5;1;2\n"2";2,25;2;0\n"3";-3;-1;-3,5\n'
reads "R's write.table" '"observed" "a \\"1\\"" "b"\n"1" 1.5 1 2\n"2" 2.25 2 0\n"3" -3 -1 -3.5\n'
reads "R's write.table without quotes" 'observed\ta\tb\n1\t1.5\t1\t2\n2\t2.25\t2\t0\n3\t-3\t-1\t-3.5\n'
reads "NumPy's header" '# observed,a,b\n1.500000000000000000e+00 1e0 2\n2.25 2 0\n-3 -1 -3.5\n'
reads 'files joined with cat' 'observed,a,b\n1.5,1,2\n\xef\xbb\xbfobserved,a,b\n2.25,2,0\n-3,-1,-3.5\n'
reads 'dates and notes' 'day,observed,a,note,b\n2026-01-01 10:00,1.5,1,"fine, so far",2\n2026-01-02 10:00,2.25,2,,0\n2026-01-03 10:00,-3,-1,"two\nlines",-3.5\n'
reads 'a missing value in an unused column' 't,observed,a,b\nNA,1.5,1,2\n,2.25,2,0\n#N/A,-3,-1,-3.5\n'
reads 'True and FALSE' 'observed,a,b\n1.5,True,2\n2.25,2,FALSE\n-3,-1,-3.5\n'
reads "Fortran's exponents" 'observed,a,b\n0.15D+01,1,2\n2.25,2,0\n-3,-1,-3.5\n'
reads 'rows dropped on request' "$csv"'7,NA,1\n#N/A,1,1\n' --drop-missing
check 'dropped rows are counted' grep -q 'dropped 2 rows' <<<"$(printf '%b' "$csv"'7,,1\n1,nan,1\n' | emd-loss --drop-missing 2>&1)"

if localedef -i de_DE -f UTF-8 "$PWD/de_DE.UTF-8" 2>/dev/null; then
    equal 'a locale with decimal commas' \
        "$(env LOCPATH="$PWD" LC_ALL=de_DE.UTF-8 emd-loss --scale 1e-30 "$examples/co2.csv" | cksum)" \
        "$(emd-loss --scale 1e-30 "$examples/co2.csv" | cksum)"
fi

rejects 'empty input' 'stdin:1: the input is empty' ''
rejects 'a header alone' 'stdin:1: the table has no rows' 'observed,a\n'
rejects 'a short row' 'stdin:5: the row has 2 fields where 3 are expected' "$csv"'1,2\n'
rejects 'a short first row' 'stdin:2: the row has 2 fields' "observed,a,b\n1,2\n$body"
rejects 'a long row' 'stdin:5: the row has 4 fields' "$csv"'1,2,3,4\n'
rejects 'decimal commas among commas' 'stdin:2: the row has 3 fields' 'observed,a\n1,5,2\n1,25,3\n'
for value in '' NA NaN '#N/A' '#DIV/0!'; do
    rejects "the missing value \"$value\"" "stdin:5: column \"observed\": \"$value\" is a missing value" "$csv$value,1,2\n"
done
for value in 0.25-310 1.2.3 1e 0x10 '1 2' 12% abc; do
    rejects "the bad number $value" "stdin:5: column \"a\": \"$value\" is not a number" "${csv}1,$value,2\n"
    rejects "the bad number $value in the first row" 'stdin:2: column "a"' "observed,a,b\n1,$value,2\n$body"
done
rejects 'a first row of words' 'stdin:2: column "observed"' "observed,a,b\nx,y,z\n$body"
reads 'a row that was commented out' "$csv"'#7.5,1,1\n'
rejects 'a label that starts with #' 'stdin:3: this could be a row or a comment' 'well,observed,a\nA,1,2\n#3,3,5\nB,4,7\n'
rejects "a translated spreadsheet's error" 'stdin:5: this could be a row or a comment' "$csv"'#YOK,1,1\n'
for value in '[4.5]' 'tensor(4.5)' '4.5 €' -; do
    rejects "a model whose cells are all $value" 'stdin:2: column "b"' "observed,a,b\n1,2,$value\n3,5,$value\n"
done
reads 'dates and versions beside the models' 'observed,a,b,on,with\n1.5,1,2,1.2.2026,v1.2\n2.25,2,0,2.2.2026,v1.2\n-3,-1,-3.5,3.2.2026,v1.3\n'
reads 'a title with as many commas as the header' "Trial 4, March, site B\n$csv"
reads "R's shuffled row names" 'observed a b\n7 1.5 1 2\n2 2.25 2 0\n5 -3 -1 -3.5\n'
reads "pandas' index and numbers for names" ',3,0.1,0.5\n0,1.5,1,2\n1,2.25,2,0\n2,-3,-1,-3.5\n' -y 3
rejects 'models that are numbered' 'stdin:1: this row could be data' '1,2\n1.5,2.5\n0.5,3.5\n'
rejects 'fractions for names' 'the first row was taken for data (see --header)' "observed,0.1,0.5\n$body"
rejects 'points that may mark thousands' 'stdin:2: column "observed": "2.650" has an ambiguous point' 'observed;a\n2.650;980\n870;1.020\n'
check 'empty rows among the data are counted' grep -q 'passed over 1 row of empty' \
    <<<"$(printf '%b' "$csv"',,\n1,2,3\n,,\n' | emd-loss 2>&1)"
reads 'a column that says total throughout' 'what,observed,a,b\ntotal,1.5,1,2\ntotal,2.25,2,0\ntotal,-3,-1,-3.5\n'
rejects 'an infinite value' 'column "a": "-inf" is not finite' "${csv}1,-inf,2\n"
rejects 'an overflow' 'column "a": "1e999" is not finite' "${csv}1,1e999,2\n"
rejects 'a comma that may mark thousands' 'stdin:2: column "observed": "1,234" has an ambiguous comma' 'observed\ta\n1,234\t1\n2,500\t2\n'
rejects 'points of thousands' 'stdin:3: column "a": "1.234" has a point' 'observed;a\n1,5;1\n2;1.234\n'
rejects 'grouped digits' 'stdin:2: column "a": "1.234,5" is not a number' 'observed;a\n1;1.234,5\n2;2.345,6\n'
rejects 'one column or two' 'stdin:2: column 1: the comma in "1,5" is ambiguous' 'observed\n1,5\n2,5\n'
rejects 'a header or data' 'stdin:1: this row could be data' '0,1,2\n1,0,0\n0,0,1\n'
rejects 'a duplicate name' 'more than one column is named "a"; the columns are "observed", "a", "a"' "observed,a,a\n$body"
rejects 'an unknown name' 'stdin:1: no column is named "y"; the columns are "observed", "a", "b"' "$csv" -y y
rejects 'a changed header' 'stdin:5: column "a": "b" is not a number' "${csv}1,b,a\n"
rejects 'a newer format' 'table format 2 needs a newer emd' "# emd-table 2 things\n$csv# end\n"
rejects 'UTF-16' 'UTF-16: save it as UTF-8' '\xff\xfeo\0b\0'
rejects NetCDF 'log_likelihood.to_dataframe()' '\x89HDF\r\n'
rejects 'binary input' 'stdin:2: a zero byte' 'a\nb\0'
refuses 'compressed input' 1 'pipe it through zcat' emd-loss < <(gzip <"$examples/co2.csv")
refuses 'an absent file' 1 'absent.csv: No such file' emd-loss absent.csv
refuses 'a folder' 1 'Is a directory' emd-loss .

# Six rows whose sums are 6015, 6009 and 6031, and whose means are a sixth of those.
sites='site,observed,a,b\nA,950,953,921\nB,1040,1036,1066\nC,987,990,1003\nD,1012,1005,979\nE,1065,1061,1090\nF,961,964,972\n'
count() { printf '%b' "$1" | emd-loss --synthetic-count 2 "${@:2}" 2>/dev/null | cell model source=observed | uniq -c | xargs; }
summary='this row is the sum or the mean'
equal 'six rows' "$(count "$sites")" '6 a 6 b'
rejects 'an unlabelled sum' "stdin:8: $summary" "$sites,6015,6009,6031\n"
rejects 'a subtotal' "stdin:8: $summary" "${sites}Summe,6015,6009,6031\nG,1,2,3\n"
rejects 'a mean, as displayed' "stdin:8: $summary" "${sites}Moyenne,1002.50,1001.50,1005.17\n"
rejects 'a sum below a count' "stdin:9: $summary" "${sites}n,6,6,6\nall,6015,6009,6031\n"
rejects 'a sum that includes a dropped row' "stdin:9: $summary" "${sites}G,1000,,1000\n,7015,6009,7031\n" --drop-missing
equal 'a last row labelled SD' "$(count "${sites}SD,990,985,1001\n")" '7 a 7 b'
equal 'a sum in one column only' "$(count "${sites}G,6015,5900,6100\n")" '7 a 7 b'
equal 'columns that move together meet their means together' \
    "$(count "observed,a,b,c\n$(for y in 100 900 300 700 200 800 500; do echo $y,$y,$y,$y; done)" --scale 1)" '7 a 7 b 7 c'
equal 'steps of five' "$(emd-bemd <(seq 0 5 35) <(seq 0 5 35) 2>/dev/null | cell risk)" 17.5
awk 'BEGIN { print "observed,a"; for (i = 1; i <= 400000; i++) { y = i * 7919 % 10007; print y "," y + i % 7; sum += y; other += y + i % 7 }
    printf "%.0f,%.0f\n1,2\n", sum, other }' >long.csv
refuses 'a sum after many pieces' 1 "long.csv:400002: $summary" emd-loss -j 3 long.csv

# with NAME CELL...: the six rows with one more column.
with() { paste -d , <(printf '%b' "$sites") <(printf '%s\n' "$@"); }
equal 'the columns are accounted for' "$(with note ok{,,,,,} | emd-loss 2>&1 >/dev/null | grep took)" \
    'emd-loss: stdin: took "observed" as the observations, "a", "b" as models; left out "site", "note"'
equal 'an empty column is no model' "$(count "$(with notes ''{,,,,,})")" '6 a 6 b'
equal "nor is R's" "$(count "$(with notes NA{,,,,,})")" '6 a 6 b'
equal 'nor is a counter' "$(count "$(with Nummer {1..6})")" '6 a 6 b'
equal 'nor are labels' "$(count "$(with plot 'plot '{3,1,4,1,5,9})")" '6 a 6 b'
equal 'nor times' "$(count "$(with at '5 Jan 2026 10:0'{1..6})")" '6 a 6 b'
equal 'predictions may count' "$(count 'observed,a,b\n1.2,1,3\n1.9,2,3\n3.3,3,3\n4,4,3\n4.8,5,3\n')" '5 a 5 b'
equal 'a model may predict 0 throughout' "$(count "$(with null 0{,,,,,})")" '6 a 6 b 6 null'
rejects 'years beside the models' 'column "year" holds whole numbers from 1991 to 1996' "$(with year {1991..1996})"
rejects 'folds beside the models' '(see --models' "$(with fold 0 1 2 0 1 2)"
equal 'unless the models are named' "$(count "$(with year {1991..1996})" --models b,a)" '6 b 6 a'
refuses 'a fold that changes late' 1 'column "fold" holds whole numbers from 1 to 2' emd-loss \
    < <(echo observed,a,fold && printf '%s\n' 9{000..299}.5,9000,1 9300.5,9000,2)
refuses 'a model that starts late' 1 'stdin:302: column "late": "7" is a number in a column that was left out' \
    emd-loss < <(echo observed,a,late && printf '%s\n' 9{000..299}.5,9000, 9300.5,9000,7)
for form in 'np.float64(950)' '950 €' '$950' 'CHF 9.50' '950 ± 2' '950 (12)' '950kg' '<5' '1 050' "1'050"; do
    rejects "a model of cells such as $form" "column \"c\": \"$form\" is not a number" "$(with c "$form"{,,,,,})"
done
rejects 'points of thousands between tabs' 'stdin:2: column "a": "1.050" has an ambiguous point' 'observed\ta\n990\t1.050\n1.012\t987\n'
equal 'three decimals throughout' "$(printf 'observed\ta\n2\t1.500\n12\t11.000\n' | losses 2>/dev/null)" '0.25 1'
reads "R's factors with digits" '"class" "observed" "a" "b"\n"1" "1st" 1.5 1 2\n"2" "2nd" 2.25 2 0\n"3" "3rd" -3 -1 -3.5\n'
equal "R's one column of decimal commas" "$(emd-bemd <(printf '"x"\n1,5\n2,5\n') <(printf '"x"\n1,5\n2,5\n') 2>/dev/null | cell risk)" 2
reads 'ditto marks' 'site\tobserved\ta\tb\nbay\t1.5\t1\t2\n"\t2.25\t2\t0\n"\t-3\t-1\t-3.5\n'
rejects 'years for names' 'stdin:1: this row could be data' '1991 1995 1992\n1.5 2.5 0.5\n0.5 3.5 1.5\n'
rejects 'years for names, after a label' 'stdin:1: this row could be data' 'site,1991,1992\nA,1.5,2.5\nB,0.5,3.5\n'
rejects 'doses for names' 'stdin:1: this row could be data' '.1,.2,.5,1,2,5,10\n3,1,4,1,5,9,2\n2,7,1,8,2,8,1\n'
equal 'a first row of zeros' "$(count '0 0 0\n1.5 2.5 0.5\n0.5 3.5 1.5\n' -y V1)" '3 V2 3 V3'

printf 'loss\n1,5\n2,5\n' >column.csv
equal 'an option settles a lone comma' "$(emd-bemd --decimal comma column.csv column.csv | cell risk)" 2
printf 'A,B\n1,10\n3,30\n' >observed.csv
printf 'b,a\n10,1\n30,3\n' >synthetic.csv
equal 'two files are matched by name' "$(emd-bemd observed.csv synthetic.csv | cell R_sd | xargs)" '0 0'
equal 'a column of serial dates is no model' "$(emd-bemd <(paste -d , <(printf 'Date\n45300\n45301\n') observed.csv) synthetic.csv | cell model | xargs)" 'A B'
equal 'an index that was saved twice is no model' \
    "$(emd-bemd <(paste -d , <(printf ',Unnamed: 0\n0,0\n1,1\n') observed.csv) synthetic.csv | cell model | xargs)" 'A B'
counted=$(echo '"X.1","X",A,B' && for i in {1..9}; do echo "$i,$((3 * i)),0.$i,$i"; done)
equal "R's row numbers, saved again, are no model" \
    "$(emd-bemd <(echo "$counted") <(echo "$counted") | cell model | xargs)" 'A B'
equal 'a model may be called X' \
    "$(emd-bemd <(printf '%s\n' X {9..1}) <(printf '%s\n' X {9..1}) | cell model)" X
equal 'a gap in a model whose name differs only in case does not count' \
    "$(printf '%s\n' model,source,loss a,observed,{1,2,6} A,observed,{1,NA,3} {a,A},synthetic,{1,2} |
        emd-bemd --models a --drop-missing | cell risk)" 3
refuses 'a model that one file lacks' 1 'no column is named "B"' emd-ppf observed.csv <(printf 'A\n1\n2\n')
refuses 'a model that the other lacks' 1 'model "b" has no observed' emd-ppf <(printf 'A\n1\n2\n') synthetic.csv
equal 'sources in another letter case' \
    "$(printf '%s\n' Model,Source,Loss a,{Observed,SYNTHETIC},{1,3} | emd-bemd | cell risk)" 2
equal 'a loss that one model lacks is dropped for all' \
    "$(printf '%s\n' model,source,loss a,observed,{1,100,3} b,observed,{2,NA,4} {a,b},synthetic,{1,2} |
        emd-bemd --drop-missing 2>/dev/null | cell risk | xargs)" '2 3'
printf '%s\n' model,source,loss a,observed,{1,100,4} b,observed,{2,NA,4} {a,b},synthetic,{1,2} >gap.csv
equal 'a gap in a model that is not used' "$(emd-bemd --models A gap.csv 2>/dev/null | cell risk)" 35
equal 'nor is that row dropped' "$(emd-bemd --models a --drop-missing gap.csv 2>/dev/null | cell risk)" 35
refuses 'a gap in a model that is named' 1 'gap.csv:6: column "loss"' emd-bemd --models a,b gap.csv

printf '%b' "$csv" >clean.csv
emd-loss --models a clean.csv >a.tsv
refuses 'the same losses in two files' 1 'model "a" is given twice' emd-bemd a.tsv a.tsv
refuses 'the same losses joined' 1 'model "a" is given twice' emd-bemd < <(cat a.tsv a.tsv)
refuses 'the same losses joined, as a spreadsheet saves them' 1 'model "a" is given twice' emd-bemd \
    < <(cat a.tsv a.tsv | tr '\t' , | sed 's/^# end$/&,,/')
refuses 'losses in different units' 1 'squared errors cannot be compared with log densities' \
    emd-bemd a.tsv <(emd-loss --models b --loss squared clean.csv)
equal 'two kinds of noise' "$(emd-loss --models b --loss student clean.csv | cat a.tsv - | emd-bemd 2>/dev/null | cell model | xargs)" 'a b'
emd-fit -y observed --model 'm = k*a' clean.csv >fit.tsv
refuses 'two fits joined' 1 'a second fit begins' emd-loss < <(cat fit.tsv fit.tsv)

equal 'names survive every stage' \
    "$(printf '%b' 'observed,modèle à 2,"x, ""y"" #1"\n'"$body" | emd-loss | emd-ppf | emd-bemd | cell model)" \
    $'modèle à 2\n"x, ""y"" #1"'
for name in '#1' '=A1' '+a' '-a' '@a'; do
    rejects "the name $name" 'choose another (see --rename)' "observed,$name,b\n$body"
    reads "the name $name, renamed" "observed,$name,b\n$body" --rename "$name=a"
done
refuses 'a name in a row' 1 'stdin:2: column "model": the name "=a"' emd-ppf <<<$'model,source,loss\n=a,observed,1'
refuses 'a row that looks like a comment' 1 'stdin:3: this could be a row or a comment' emd-ppf \
    <<<$'model,source,loss\na,observed,1\n#2,observed,1'
