#!/usr/bin/env bash
# Differential equations from the shell. The fits are those of R's deSolve with optim() or nls(), and
# the evidence is by quadrature. robertson.csv is simulated.
# shellcheck source=lib.sh
source "$EMD_SOURCE/tests/cli/lib.sh"
flu=(-y in_bed "$examples/flu.csv")
sir=("${flu[@]}" --model "@$examples/sir.model")
priors=(--start 'b=2,g=0.5' --prior 'b=uniform(0.5,5),g=uniform(0.1,1)')
pelts=(-y 'hare,lynx' --model "@$examples/pelts.model" --start 'a=1,b=0.05,g=1,d=0.05,H0=30,L0=4' "$examples/pelts.csv")
drug=(-y conc --model "@$examples/theoph.model" --start 'ka=1,ke=0.1,V=1')

fit() { emd-fit --print parameters "$@" >fit 2>messages; }
value() { cell value "parameter=$1" <fit; }
criterion() { emd-criteria --only "$1" --print values "${@:2}" 2>messages | cell value "criterion=$1"; }

fit "${sir[@]}"
near 'an epidemic needs no starts' "$(value b)" 1.6894346 1e-6
near 'its rate of recovery' "$(value g)" 0.47611647 1e-6
near 'its evidence' "$(criterion log_evidence "${sir[@]}" "${priors[@]}")" -84.584 0.04
near 'two outputs' "$(criterion loglik "${pelts[@]}")" -122.9259506 1e-5
fit "${drug[@]}" --group Subject "$examples/theoph.csv"
near 'groups with their own doses' "$(value ka)" 1.4906714 1e-6
near 'a standard error' "$(cell se parameter=ka <fit)" 0.17520902 1e-6
near 'a stiff system' "$(criterion loglik -y a --start k1=0.1,k2=3000 "$data/fit/robertson.csv" --model \
    'm = A; dA/dt = -k1*A + k2*B*C; dB/dt = k1*A - k2*B*C - 3e7*B^2; dC/dt = 3e7*B^2; A(0) = 1; B(0) = 0; C(0) = 0')" \
    134.4486399 1e-4

# A closed form is held out just as its equations are.
emd-fit "${drug[@]}" --group Subject "$examples/theoph.csv" \
    --model 'closed = Dose*ka/V/(ka - ke)*(exp(-ke*Time) - exp(-ka*Time))' >both.tsv
near 'held-out subjects' "$(columns both.tsv one_compartment.held_out closed.held_out |
    awk '{ sum += ($1 - $2)^2 } END { if (NR == 132) print sum }')" 0 1e-9

printf '%s\n' 'time (h)' 2 0 >times.csv
# shellcheck disable=SC2016 # the backquotes are the model's
near 'fixed parameters simulate' "$(emd-fit --predict times.csv --fix k=0.5,sigma=1 \
    --model 'm = y; dy/d`time (h)` = -k*y; y(0) = 1' | cell m | head -n 1)" 0.36787944117 1e-8
printf '%s\n' T,I 0,1.1 1,1.4 2,3.1 3,5.4 >cased.csv
fit -y I --model 'm = I; dI/dt = k*t; I(0) = 1' --start k=1 cased.csv
near 'a state may have the name of a column, and the time another case' "$(value k)" 0.9877551 1e-6

same_on_any_threads 'a fit with intervals' emd-fit --print parameters "${pelts[@]}"
same_on_any_threads 'every criterion' emd-criteria "${sir[@]}" "${priors[@]}" --live 64 2>/dev/null

printf '%s\n' t,y 1,1.2 2,1.7 3,2.4 4,5.1 >pole.csv
fit -y y --model 'm = y; dy/dt = k*y^2; y(0) = 1' --start k=0.01 pole.csv
check 'solutions that blow up are counted' grep -q 'blew up or ran out of steps: [1-9]' messages
criterion log_evidence -y y --model 'm = y; dy/dt = k*y^2; y(0) = 1; scale = 0.2' --start k=0.2 \
    --prior 'k=uniform(0,1)' pole.csv >/dev/null
check 'also under a prior' grep -q 'and so had no likelihood: [1-9]' messages

wrong() { refuses "$1" 2 "$2" emd-fit "${flu[@]}" --model "m = I; $3"; }
wrong 'no start value' 'no start value, such as "I(0) = 1": m = I; <HERE>dI/dday = b*I' 'dI/dday = b*I'
wrong 'no derivative' 'no derivative: m = I; <HERE>I(0) = 1' 'I(0) = 1'
wrong 'an unknown column' 'no column is named "t": m = I; <HERE>dI/dt = b*I' 'dI/dt = b*I; I(0) = 1'
wrong 'two kinds of time' '<HERE>dS/din_bed = 1' 'dI/dday = S; dS/din_bed = 1; I(0) = 1; S(0) = 1'
wrong 'a helper that depends on itself' '"h = h*I" depends on itself' 'dI/dday = h; h = h*I; I(0) = 1'
wrong 'two start times' '<HERE>S(1) = 1' 'dI/dday = S; dS/dday = b; I(0) = 1; S(1) = 1'
wrong 'a fitted start time' 'must be a number: m = I; dI/dday = b; <HERE>I(t0) = 1' 'dI/dday = b; I(t0) = 1'
wrong 'a start value from a state' 'cannot depend on a state' 'dI/dday = b; I(0) = I'
wrong 'a derivative given twice' '"I" is given twice' 'dI/dday = b; dI/dday = 1; I(0) = 1'
wrong 'half a derivative' 'expected a derivative' 'I/day = b'
wrong 'too many states' 'the limit is 64 states' "$(for i in {1..65}; do printf 'dI%d/dday = 1;' "$i"; done)"
refuses 'a row before the start' 1 'line 2: column "day": 1 is not a time from the start, 2, onwards' \
    emd-fit "${flu[@]}" --model 'm = I; dI/dday = b*I; I(2) = 1'
refuses 'subjects without their groups' 1 'differ in "Dose", so they need a group each' \
    emd-fit "${drug[@]}" "$examples/theoph.csv"
