#!/usr/bin/env bash
# emd-fit with no starting values. Each table is a known curve plus a little noise, so the expected
# values are those that made it.
# shellcheck source=lib.sh
source "$EMD_SOURCE/tests/cli/lib.sh"

# curve ROWS X Y NOISE writes data.tsv. X and Y are awk expressions in i, and then x.
curve() {
    awk -v rows="$1" -v noise="$4" "function peak(m, s) { return exp(-((x - m) / s) ^ 2 / 2) }
        function random() { state = state * 16807 % 2147483647; return state / 2147483647 }
        BEGIN { print \"x y\"; state = 12345; pi = atan2(0, -1)
            for (i = 0; i < rows; i++) { x = $2
                printf \"%.12g %.12g\\n\", x, $3 + noise * (2 * random() - 1) } }" >data.tsv
}
fit() { emd-fit -y y --print parameters --model "m = $1" "${@:2}" data.tsv >fitted 2>messages; }
value() { cell value "parameter=$1" <fitted; }
least() { for name; do value "$name"; done | sort -g | head -n 1; }

curve 120 i '8 * sin(2 * pi * x / 12 + 4) + 10' 0.5
fit 'a*sin(2*pi*x/P + p) + c'
near 'a period, and not its alias' "$(value P)" 12 0.01
near 'a positive amplitude' "$(value a)" 8 0.2
near 'a phase within one turn' "$(value p)" -2.283 0.05
fit 'a*sin(2*pi*x/P + p) + c' --start P=0.92308,p=4
near 'a start settles a tie with an alias' "$(value P)" 0.923077 1e-4

curve 40 '1000 * random()' '2 * sin(2 * pi * x / 4.23)' 0.5
fit 'a*sin(2*pi*x/P) + b*cos(2*pi*x/P)'
near 'a period far below the mean gap' "$(value P)" 4.23 0.002

curve 200 'i / 20' 'sin(9 * x + 0.8 * x * x)' 0.2
fit 'a*sin(w*x + k*x^2 + p)'
near 'a chirp' "$(value k)" 0.8 0.01

curve 150 '400 + 2 * i' '5 * peak(500, 12) + 3 * peak(535, 15) + 2 * peak(640, 7)' 0.1
fit 'a*exp(-((x - l)/r)^2/2) + b*exp(-((x - m)/s)^2/2) + c*exp(-((x - n)/t)^2/2)'
near 'three peaks leave only the noise' "$(value sigma)" 0.0577 0.006
near 'and have positive widths' "$(least r s t)" 7 0.3
equal 'peaks that change names are no other maximum' "$(grep -c maximum messages)" 0

curve 100 'i / 5' 'peak(13.1, 0.3)' 0.02
fit 'a*exp(-(x - m)^2/(2*s^2))' --start a=1,m=1,s=1
near 'a poor start is not believed' "$(value m)" 13.1 0.01

curve 20 '300 + 5 * i' '1e20 * exp(-1.1e-19 / (1.380649e-23 * x))' 1e8
fit 'A*exp(-E/(1.380649e-23*x))'
near 'a physical constant' "$(value E)" 1.1e-19 1e-21

curve 41 '1980 + i' '20 * (x / 2000) ^ 80' 0.2
fit 'a*x^b'
near 'a power of the year' "$(value b)" 80 0.5

curve 31 i '2 + 3 * (x > 17.5)' 0.3
fit 'a + b*(x > k)'
near 'a jump' "$(value k)" 17.5 1e-12
equal 'has no standard error' "$(cell se parameter=k <fitted)" NaN
near 'but an interval' "$(cell high parameter=k <fitted)" 18 0.01
check 'and held-out predictions' emd-fit -y y --model 'm = a + b*(x > k)' -o fitted data.tsv
curve 3000 i 'int((x > 1234 ? 30 : 5) + 3 * random())' 0
fit 'exp(a + b*(x > k)); loss = poisson'
near 'a jump in many counts' "$(value k)" 1234.5 1e-12

curve 24 '0.5 + i' '10 * (exp(-0.1 * x) - exp(-1.5 * x))' 0.1
fit 'ka/(V*(ka - ke))*(exp(-ke*x) - exp(-ka*x))'
check 'swapped rates are remarked on' grep -q 'another maximum is about as good' messages
fit 'ka/(V*(ka - ke))*(exp(-ke*x) - exp(-ka*x))' --start ka=1,ke=0.2
near 'and a start chooses between them' "$(value ka)" 1.5 0.05

curve 21 'i < 20 ? i : 1000' '(i < 20 ? 1 + 2 * x : 0)' 0.3
fit 'a + b*x; loss = cauchy'
near 'a bad leverage point' "$(value b)" 2 0.05

# Two sites, of which each has its own peak.
curve 200 'i % 100' 'peak(i < 100 ? 20 : 75, 3)' 0.05
awk '{ print $0, (NR == 1 ? "site" : NR <= 101 ? "A" : "B") }' data.tsv >sites.tsv
mv sites.tsv data.tsv
fit 'a*exp(-((x - m[site])/s)^2/2)'
near 'a position for one level' "$(value 'm[A]')" 20 0.2
near 'and for the other' "$(value 'm[B]')" 75 0.2

# R's glm(family = binomial("probit")) has the coefficients -11.81894 and 0.907823.
near 'a probit by its median' "$(emd-fit -y Menarche --loss binomial --trials Total \
    --print parameters --model 'm = normcdf((Age - median)/sd)' \
    "$EMD_SOURCE/share/examples/menarche.csv" | cell value parameter=median)" 13.01899 1e-4

curve 12 '3 - i' x 1
refuses 'the row where a logarithm is undefined' 1 \
    'line 5: the model takes the logarithm of 0 or less, where x = 0' \
    emd-fit -y y --model 'm = a + b*log(x)' data.tsv
curve 40 '1.7e9 + i' i 1
refuses 'a regressor that needs centring' 1 'centre the column "x"' \
    emd-fit -y y --model 'm = a + b*x + c*x^2' data.tsv
fit 'a + b + c*(x - 1.7e9)' || true
equal 'no misspelling is blamed without a reason' "$(grep -c misspelt messages)" 0
