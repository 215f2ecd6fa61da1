#!/usr/bin/env bash
# The model language. Values on warpbreaks and menarche are R 4.2's, from glm() and tapply(); those
# on small.csv are means of its groups.
# shellcheck source=lib.sh
source "$EMD_SOURCE/tests/cli/lib.sh"
printf '%s\n' site,dose,x,y,z,gone b,10,0,1,4,0 a,2,1,3,8,0 b,10.0,2,2,6,0 a,2.0,3,7,2,1 'c;#:d,10,4,6,5,2' 'c;#:d,2,5,11,11,0' >small.csv
loom=(-y breaks "$examples/warpbreaks.csv")

parameter() { emd-fit --print parameters "${@:2}" | cell value "parameter=$1"; }
small() { parameter "$1" -y y small.csv --model "${@:2}"; }
names() { emd-fit --print parameters "$@" | cell parameter | xargs; }
bad() { refuses "$1" "$2" "$3" emd-fit -y y small.csv --print parameters --model "${@:4}"; }

near 'a law in a clause, and a test on text' \
    "$(parameter b "${loom[@]}" -m 'm = exp(a[tension] + b*(wool == "B")); loss = poisson')" -0.2059884427 1e-8
near 'trials, and helpers in any order' "$(parameter b -y Menarche "$examples/menarche.csv" \
    -m 'm = normcdf(z); trials = Total; z = a + rise; loss = binomial; rise = b*Age;')" 0.90782307 1e-6
equal 'each model has its law' "$(emd-fit "${loom[@]}" --loss poisson --df 3 --in-sample -m 'p = a' -m 't = a; loss = student' \
    -m 'u = a; df = 7; loss = student' | grep -oE '(loss|df)=[a-z0-9]+' | tail -n 5 | xargs)" 'loss=poisson loss=student df=3 loss=student df=7'
near 'planck takes clauses' "$(parameter T -m 'planck; scale = 1' "$data/criteria/spectrum.tsv")" 4131.228995007225 1e-4
near 'a text may hold separators' "$(small b 'm = a + b*(site != "c;#:d")')" -5.25 1e-9
# shellcheck disable=SC1111 # as a word processor writes them
near 'and be curly or single-quoted' "$(small b "m = a + b*(site == “a”) + c*('b' == site)")" -3.5 1e-9
near 'parameters named like functions and clauses' "$(small if 'm = if + loss*(x > 3) + floor*(x > 4)')" 3.25 1e-9
near 'a helper differs from a column in case' "$(small a 'm = a + b*X; X = dose > 5')" 7 1e-9
near 'a sample needs no -y' "$(parameter mu -m 'm = mu' <<<$'length\n1\n2\n6')" 3 1e-9

equal 'levels are in order' "$(names -y y -m 'm = a[site]' small.csv)" 'a[a] a[b] a[c;#:d] sigma'
equal 'numbers are levels by their value' "$(names -y y -m 'm = a[dose]' small.csv)" 'a[2] a[10] sigma'
equal 'also where they are read as numbers' "$(names -y y -m 'm = a[dose] + b*x*dose' small.csv)" 'a[2] a[10] b sigma'
near 'a second factor, with a level fixed' \
    "$(parameter 'b[H]' "${loom[@]}" --fix 'b[L]=0' -m 'm = exp(a[wool] + b[tension]); loss = poisson')" -0.5184884965 1e-8
near 'a factor in the scale' "$(parameter 'sigma[M]' "${loom[@]}" -m 'm = a[tension]; scale = sigma[tension]')" 8.864027733 1e-6
near 'all levels fixed, and one otherwise' "$(small c 'm = a[site] + c' --fix 'm:a[c;#:d]=4,a=1')" 3 1e-9
near 'a start for all levels' "$(small 'a[b]' 'm = a[site]^2' --start 'a[a]=1,a=-1')" -1.224744871 1e-7
near 'and for one' "$(small 'a[a]' 'm = a[site]^2' --start 'a[a]=1,a=-1')" 2.236067977 1e-7
near 'a bound on all levels' "$(small 'a[b]' 'm = a[site]' --bounds 'a=2:' 2>/dev/null)" 2 0
near 'and on one' "$(small 'a[10]' 'm = a[dose]' --bounds 'a[10.0]=:1' 2>/dev/null)" 1 0
check 'priors for all levels and for one' emd-criteria -y y -m 'm = a[dose]' --only log_evidence -o evidence \
    --prior 'a=normal(0,9),a[2]=normal(7,1),sigma=loguniform(0.1,100)' small.csv
awk 'BEGIN { print "g y"; for (i = 0; i < 600; i++) print "g" i % 300, i }' >many.txt
near '300 levels' "$(parameter 'a[g271]' -y y -m 'm = a[g]' many.txt)" 421 1e-8
printf 'y,site\n5,a\n2,b\n' >known.csv
near 'test data in another order' "$(emd-criteria -y y -m 'm = a[site]; scale = 1' --test known.csv --only risk --print values small.csv |
    cell value criterion=risk)" 0.9814385332 1e-9
printf 'y,site\n5,a\n2,e\n' >new.csv
refuses 'a level that was not fitted' 1 'new.csv:3: column "site": model "m" was not fitted to the level "e"' \
    emd-criteria -y y -m 'm = a[site]' --test new.csv small.csv
sed '3s/^a/NA/' small.csv >gap.csv
refuses 'a missing level' 1 'gap.csv:3: column "site"' emd-fit -y y -m 'm = a[site]' gap.csv
near 'can be dropped' "$(parameter 'a[a]' -y y -m 'm = a[site]' --drop-missing gap.csv 2>/dev/null)" 7 1e-9

equal 'each output has a scale' "$(names -y y,z -m 'm = a, b' small.csv)" 'a b sigma[y] sigma[z]'
near 'of its own' "$(parameter 'sigma[z]' -y y,z -m 'm = a, b' small.csv)" 2.886751346 1e-7
near 'outputs share parameters' "$(parameter a -y y,z -m 'm = a, a; scale = s' small.csv)" 5.5 1e-8
near 'a scale for one output' "$(parameter a -y y,z -m 'm = a, a; scale[z] = 2' --fix 'sigma[y]=1' small.csv)" 5.2 1e-8

printf '\357\273\277# Rivals\r\n\r\none = a + # the level\r\n   b*(site == "c;#:d")\r\n# its law\r\nloss = laplace;\r\n \r\n\r\ntwo = u\r\nu = c' >models.txt
equal 'a file from Windows' "$(names -y y -m @models.txt -m 'three = d' small.csv)" 'a b sigma c sigma d sigma'
printf 'one = a\n\ntwo = u\n# next\nu = a*/x\nloss = cauchy\n' >wrong.txt
bad 'an error in a file' 2 'wrong.txt:5: model "two": character 7: expected a number, a name or "(": u = a*<HERE>/x' @wrong.txt
printf 'one = a\ntwo = b\n' >joined.txt
bad 'no blank line between models' 2 'joined.txt:2: model "one"' @joined.txt
printf '\377\376m\0=\0a\0' >wide.txt
bad 'UTF-16' 2 'wide.txt: save the models as plain text' @wide.txt
bad 'an empty file' 2 'holds no model' @/dev/null
bad 'no such file' 1 'absent.txt: No such file' @absent.txt

bad 'a cycle' 2 'the helper "u = v + a" depends on itself' 'm = u; u = v + a; v = 2*u'
bad 'a misspelt clause' 2 '"los" is not loss' 'm = a; los = poisson'
bad 'an unknown law' 2 'must be one of gaussian' 'm = a; loss = normal'
bad 'a clause twice' 2 '"scale" is given twice' 'm = a; scale = 1; scale = 2'
bad 'a helper named like a column' 2 '"x" is a column' 'm = a*x; x = 2'
bad 'a scale for counts' 2 'the poisson loss has no scale' 'm = a; loss = poisson; scale = 2'
bad 'df for another law' 2 'the gaussian loss has no df' 'm = a; df = 2'
bad 'df as a parameter' 2 'df must be a number' 'm = a; loss = student; df = nu'
bad 'trials as a parameter' 2 'trials must be known' 'm = a; loss = binomial; trials = n'
bad 'a text that never occurs' 1 '"B" never occurs in column "site", which holds "a", "b"' 'm = a + b*(site == "B")'
bad 'a text in a product' 2 'can only be compared with a column' 'm = a*site == "b"'
bad 'a factor of no column' 2 'no column is named "place"' 'm = a[place]'
bad 'one name for two factors' 2 'the same column in brackets' 'm = a[site] + a[dose]'
bad 'a setting for no level' 2 '"a[e]=0" names no free parameter' 'm = a[site]' --fix 'a[e]=0'
bad 'bounds in the wrong order' 2 'LOW must be less than HIGH' 'm = a' --bounds a=1:0
bad 'a start out of bounds' 2 'outside its bounds' 'm = a' --bounds a=0:1 --start a=2
bad 'a formula too few' 2 'the formula for "z"' 'm = a' -y y,z
bad 'a mark of censoring other than 0 or 1' 1 'small.csv:6: column "gone": 2 is neither' 'm = a' --censored gone
