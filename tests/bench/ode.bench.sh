# shellcheck shell=bash disable=SC2154
# Differential equations, beside deSolve, and dynesty with odeint.
ours=$("$programs/ode-calls" "$examples/pelts.csv" hare,lynx "@$examples/pelts.model" 0.54 0.027 0.024 0.8 34.6 5.84 0.2 0.2)
figure 'the pelts model at 1e-8, a solution and its likelihood' "$ours" us
if r_has deSolve; then
    theirs=$(Rscript "$bench/ode-desolve.R")
    figure "  deSolve, compiled rates: $(printf %.0f "$theirs") us" "$(calc "$theirs / $ours")" 'times as long'
fi
pelts="emd-fit -y hare,lynx --model @$examples/pelts.model --in-sample $examples/pelts.csv"
process 'emd-fit, pelts, 8 parameters' "$pelts --start a=1,b=0.05,g=1,d=0.05,H0=30,L0=4 2>/dev/null"
process 'emd-fit, pelts, with no starts' "$pelts 2>/dev/null"

evidence="emd-criteria -y in_bed --model @$examples/sir.model --prior 'b=uniform(0.5,5),g=uniform(0.1,1)' \
    --only log_evidence $examples/flu.csv"
process "the SIR model's evidence" "$evidence >evidence.tsv"
ours=$wall
figure '  its standard error' "$(awk '$1 == "log_evidence" { print $3 }' evidence.tsv)" nats
if python_has dynesty; then
    measure "$EMD_BENCH_PYTHON $bench/ode-odeint.py $examples/flu.csv >dynesty.out"
    figure "  dynesty with odeint: $wall s, error $(awk '{ printf "%.3f", $2 }' dynesty.out)" \
        "$(calc "$wall / $ours")" 'times as long'
fi

# A dose passes through 19 compartments, and is then eliminated by an enzyme that saturates.
{
    printf '%s\n' 'chain = x20' 'dx1/dt = -k*x1' 'x1(0) = 10'
    for i in {2..19}; do printf '%s\n' "dx$i/dt = k*(x$((i - 1)) - x$i)" "x$i(0) = 0"; done
    printf '%s\n' 'dx20/dt = k*x19 - V*x20/(K + x20)' 'x20(0) = 0'
} >chain.model
(echo t && seq 1 40) | emd-fit --model @chain.model --fix k=2,V=1,K=3,sigma=1 --predict - |
    awk -F '\t' 'BEGIN { srand(1); print "t,y" } /^[0-9]/ { print $1 "," $2 + 0.1 * (rand() - 0.5) }' >chain.csv
figure '20 states, 40 rows, a solution' "$("$programs/ode-calls" chain.csv y @chain.model 2 1 3 0.1)" us
process 'emd-fit, 20 states, 3 rates' 'emd-fit -y y --model @chain.model --start k=1.5,V=2,K=5 --in-sample chain.csv'
figure "Robertson's stiff system, 40 rows, a solution" "$("$programs/ode-calls" "$EMD_SOURCE/tests/data/fit/robertson.csv" a \
    'm = A; dA/dt = -k*A + r*B*C; dB/dt = k*A - r*B*C - 3e7*B^2; dC/dt = 3e7*B^2; A(0) = 1; B(0) = 0; C(0) = 0' 0.04 1e4 0.01)" us
