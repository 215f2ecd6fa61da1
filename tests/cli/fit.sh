#!/usr/bin/env bash
# emd-fit. The small cases have closed forms; tests/data/fit/README.md gives the others' source.
# shellcheck source=lib.sh
source "$EMD_SOURCE/tests/cli/lib.sh"
printf 'day,x,y,error\nMon,0,1,1\nTue,1,3,1\nWed,2,2,2\nThu,3,6,2\n' >small.csv
line=(-y y --model 'line = a + b*x')

parameter() { emd-fit --print parameters "${@:2}" | cell value "parameter=$1"; }

near 'a slope' "$(parameter b "${line[@]}" small.csv)" 1.4 1e-12
near 'sigma' "$(parameter sigma "${line[@]}" small.csv)" 1.024695076595960 1e-12
near 'a standard error' "$(emd-fit "${line[@]}" --print parameters small.csv | cell se parameter=b)" 0.648074069840786 1e-12
near 'known errors weigh the rows' "$(parameter a -y y --model 'm = a' --scale error small.csv)" 2.4 1e-9
near 'a fixed parameter' "$(parameter b "${line[@]}" --fix line:a=0 small.csv)" 1.785714285714286 1e-12
near 'a start chooses between twins' "$(parameter a -y y --model 'm = a^2' --start a=-1 small.csv)" -1.732050807568877 1e-9
near 'columns in another case' "$(sed 1s/x,y/X,Y/ small.csv | parameter b "${line[@]}")" 1.4 1e-12
near 'T beside a column t' "$(sed 1s/x/t/ small.csv | parameter T -y y --model 'm = a + T*t')" 1.4 1e-12
near 'an exact fit' "$(parameter b "${line[@]}" 2>messages <<<$'x y\n1 3\n2 5\n3 7\n4 9')" 2 1e-12
check 'is remarked on' grep -q 'fits exactly' messages
near "Planck's temperature" "$(parameter T --model planck "$data/criteria/spectrum.tsv")" 4131.228995007225 1e-6
near 'a cubic in raw years' "$(awk 'BEGIN { print "t y"; for (i = -200; i < 200; i++) { u = int(i / 2 + 100) - 100
    printf "%.1f %.9f\n", 1980 + u / 5, (u / 5) ^ 3 / 1000 + (i % 2 ? 1 : -1) } }' |
    parameter d -y y --model 'm = a + b*t + c*t^2 + d*t^3')" 0.001 1e-11

emd-fit "${line[@]}" --model 'm = a; scale = sigma*error' --loss student --df 3 small.csv >fitted
equal 'the columns' "$(rows fitted | head -n 1 | xargs)" 'day x y error line m m.scale line.held_out m.held_out'
equal 'what is passed on is unquoted, and its decimal commas become points' \
    "$(printf '%s\n' 'x;observed;a;b' '1;2,5;1,250;"p;q"' '2;3,5;1,250;"p;q"' '3;5,0;0,5;1,2,3' |
        emd-fit --model 'm = k*x' | grep -v '^#' | cut -f 3,4 | xargs)" 'a b 1.250 p;q 1.250 p;q 0.5 1,2,3'
equal 'text is passed on' "$(cell day <fitted | xargs)" 'Mon Tue Wed Thu'
equal 'the records' "$(grep -E '^# (observed|regressor|model.m)' fitted | xargs)" \
    '# observed y # regressor x # model m loss=student df=3 scale-column=m.scale scale-fitted=yes held-out=m.held_out constant=yes'
near 'a prediction' "$(emd-fit "${line[@]}" small.csv | cell line day=Thu)" 5.1 1e-12
near 'emd-loss takes the fit' "$(emd-fit "${line[@]}" --in-sample small.csv | emd-loss | cell loss source=observed |
    awk '{ sum += $1 } END { printf "%.12f", sum }')" 5.773334461157553 1e-9
weighted() { emd-fit -y y --model "m = a + b*x; scale = $1" --print parameters small.csv | cell se parameter=b; }
near 'weights of 1 leave the errors alone' "$(weighted 'sigma*(error > 0)')" 0.648074069840786 1e-7
near 'however the factor is written' "$(weighted 'sqrt(v/(error > 0))')" 0.648074069840786 1e-7
near 'known errors are not widened' "$(weighted 1)" 0.447213595499958 1e-9

# A line through the other three rows of small.csv gives 2/3, 2, 31/7 and 3.
held_out() { emd-fit "${@:2}" | cell "$1.held_out" | awk '{ printf "%.6f\n", $1 }' | xargs; }
equal 'held-out predictions' "$(held_out line "${line[@]}" small.csv)" '0.666667 2.000000 4.428571 3.000000'
cars=(-y dist --model 'm = a + b*speed' "$data/fit/cars.csv")
equal "those of R's cars" "$(held_out m "${cars[@]}" | cut -d ' ' -f 1-3)" '-2.348991 -3.387122 10.405805'
near 'their root mean square error' "$(emd-fit "${cars[@]}" | rows /dev/stdin |
    awk 'NR > 1 { sum += ($2 - $4) ^ 2 } END { printf "%.8f", sqrt(sum / 50) }')" 15.697306 1e-6
near 'and their weighted error' "$(emd-fit "${cars[@]}" --scale 'sigma*sqrt(speed)' --print parameters |
    cell se parameter=b)" 0.34531941 1e-7
equal 'none in sample' "$(emd-fit "${line[@]}" --in-sample small.csv | grep -c held.out)" 0
equal 'nothing to fit' "$(held_out m -y y --model 'm = 2*x' small.csv)" '0.000000 2.000000 4.000000 6.000000'
equal 'a median of the others' "$(held_out m -y y --model 'm = a' --loss laplace small.csv)" '3.000000 2.000000 3.000000 2.000000'
# The first six rows lie on -50 x / (x - 50), whose sign of b no descent from the full fit reaches.
near 'a refit that must search' "$(awk 'BEGIN { print "x y"; for (x = 1; x <= 6; x++) printf "%d %.12f\n", x, 50 * x / (50 - x)
    print 30, 15 }' | emd-fit -y y --model 'm = a*x/(b + x)' | cell m.held_out x=30)" 75 1e-6
printf '%s\n' site,n,y A,1,1 B,2,4 C,3,9 A,1,3 B,2,6 C,3,13 >sites.csv
for labels in site n; do
    equal "the mean of the other groups by $labels" "$(held_out m -y y --model 'm = a' --group $labels sites.csv)" \
        '8.000000 6.500000 3.500000 8.000000 6.500000 3.500000'
done
equal 'single rows where a parameter belongs to the group' \
    "$(held_out m -y y --model 'm = a + b*(n > 2)' --group n sites.csv 2>messages)" \
    '5.000000 2.000000 13.000000 5.000000 2.000000 9.000000'
check 'with a remark' grep -q 'in 1 group' messages
check 'the groups are recorded' grep -q $'^# group\tsite' <(emd-fit -y y --model 'm = a' --group site sites.csv)
refuses 'a row with no group' 1 'stdin:3: column "site": the row has no group' \
    emd-fit -y y --model 'm = a' --group site < <(sed 3s/B// sites.csv)
refuses 'or with NA for one' 1 'stdin:3: column "site": the row has no group' \
    emd-fit -y y --model 'm = a' --group site < <(sed 3s/B/NA/ sites.csv)
refuses 'a row that no other can predict' 1 'small.csv:5: model "m" cannot predict this row' \
    emd-fit -y y --model 'm = a + b*(x > 2)' small.csv
refuses 'also among groups' 1 'stdin:4: model "m" cannot predict this row' \
    emd-fit -y y --model 'm = a + b*(n > 2)' --group site < <(head -n 6 sites.csv)
refuses 'and the way round it' 1 '--in-sample' emd-fit -y y --model 'm = a + b*(x > 2)' small.csv
refuses 'two models for one column' 2 'has a column "m.held_out" already' \
    emd-fit -y y --model 'm = a' --model 'm.held_out = b' small.csv
drawn() { emd-plot --script "$@" | grep -c held; }
emd-fit "${line[@]}" small.csv | sed '/^[^#]/s/\ty\t/\tobserved\t/; s/^# observed.*/# observed\tobserved/' >fitted
equal 'held-out columns are not drawn' "$(drawn fitted)" 0
equal 'nor without the records' "$(grep -v '^#' fitted | drawn)" 0
check 'unless they are asked for' test "$(drawn --columns line.held_out fitted)" -gt 0

emd-sim blackbody -L 120000 >large.tsv
check 'units are passed on' grep -q '^# unit' <(emd-fit --model planck large.tsv)
same_on_any_threads 'a large fit' emd-fit --model planck --loss student --print covariance large.tsv
same_on_any_threads 'its held-out predictions' emd-fit --model planck large.tsv

refuses 'a column in another case' 2 '"Error" is ambiguous' emd-fit -y y --model 'm = a*x + Error' small.csv
refuses 'even alone' 2 '"X" is ambiguous' emd-fit -y y --model 'm = X' small.csv
near 'X beside a column x that is read' "$(parameter X -y y --model 'm = a + X*x' small.csv)" 1.4 1e-12
near 'Y beside the observations y' "$(parameter Y -y y --model 'm = a + Y*x' small.csv)" 1.4 1e-12
near 'T beside a column t that is not read' "$(sed 1s/error/t/ small.csv | parameter T -y y --model 'm = a + T*x')" 1.4 1e-12
for name in 'log(y)' 'y^2' '1/Y' 'y - x' 'y-1'; do
    refuses "$name as a name" 2 'is not a name' emd-fit -y y --model "$name = a + b*x" small.csv
done
for name in 'y-limited' 'poly(1)' 'my+trend'; do
    near "$name is a name" "$(parameter b -y y --model "$name = a + b*x" small.csv)" 1.4 1e-12
done
refuses 'a syntax error' 2 'm = a*<HERE>/x' emd-fit -y y --model 'm = a*/x' small.csv
refuses 'no model' 2 'at least one --model' emd-fit -y y small.csv
refuses 'an unknown law' 2 'is not planck' emd-fit -y y --model wien small.csv
refuses 'a misspelt column' 1 'model "m": the data do not determine "z"' emd-fit -y y --model 'm = a*z' small.csv
refuses 'no maximum' 1 'model "m"' emd-fit -y y --model 'm = -exp(a)*x' small.csv
refuses 'a start for nothing' 2 'names no free parameter' emd-fit "${line[@]}" --start c=1 small.csv
refuses 'a name in use' 2 'has a column "x" already' emd-fit -y y --model 'x = a' small.csv
refuses 'the observations as input' 2 'which it is to predict' emd-fit -y y --model 'm = a*y' small.csv
refuses 'text as input' 1 'small.csv:2: column "day"' emd-fit -y y --model 'm = a*day' small.csv
refuses 'too few rows' 1 'too few for 5 parameters' emd-fit -y y --model 'm = a+b*x+c*x^2+d*x^3' small.csv
refuses 'too many parameters' 2 'limit is 128 parameters' emd-fit -y y --model "m = $(seq -s + -f 'p%g' 129)" small.csv
