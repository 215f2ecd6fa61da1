#!/usr/bin/env bash
# emd-fit. The small cases have closed forms.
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
    '# observed y # regressor x # model m loss=student df=3 scale-column=m.scale scale-fitted=yes held-out=m.held_out'
near 'a prediction' "$(emd-fit "${line[@]}" small.csv | cell line day=Thu)" 5.1 1e-12
near 'emd-loss takes the fit' "$(emd-fit "${line[@]}" --in-sample small.csv | emd-loss | cell loss source=observed |
    awk '{ sum += $1 } END { printf "%.12f", sum }')" 5.773334461157553 1e-9
emd-sim blackbody -L 120000 >large.tsv
check 'units are passed on' grep -q '^# unit' <(emd-fit --model planck large.tsv)
same_on_any_threads 'a large fit' emd-fit --model planck --loss student --print parameters large.tsv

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
