#!/usr/bin/env bash
# emd-criteria on data and models. tests/data/criteria/README.md gives the expected values' source.
# shellcheck source=lib.sh
source "$EMD_SOURCE/tests/cli/lib.sh"
cp "$data/criteria/spectrum.tsv" .
laws=(-y radiance --model planck --model rayleigh-jeans spectrum.tsv)

# Sampled figures may stray by four times their scatter over seeds.
emd-criteria "${laws[@]}" --print values >laws.values 2>/dev/null
while read -r model criterion expected tolerance; do
    near "$criterion of $model" "$(cell value "model=$model" "criterion=$criterion" <laws.values)" \
        "$expected" "$tolerance"
done <<END
planck loglik 248.2282490600248 1e-9
planck aic -492.4564981200496 1e-9
planck aicc -492.1321737957253 1e-9
rayleigh-jeans bic -498.35552153497144 1e-9
planck log_evidence 239.93507754 0.34
rayleigh-jeans log_evidence 244.706152678 0.34
planck information 7.26944944447 0.34
planck p_d 1.965950671 0.15
planck dic -492.443103298 0.3
planck dic_gelman -492.182484113 0.4
planck dic_pv -492.312793706 0.3
planck dic_mle -492.263977593 0.4
planck elpd_loo 239.957041465 0.8
rayleigh-jeans elpd_loo 244.172155153 0.8
planck p_waic 9.36145106389 0.8
rayleigh-jeans elpd_waic 246.034812298 0.8
END
emd-criteria "${laws[@]}" --print posterior >laws.posterior
near 'the posterior mean' "$(cell mean model=planck parameter=T <laws.posterior)" 4130.64361883 3
near 'the posterior sd' "$(cell sd model=planck parameter=T <laws.posterior)" 47.5519504025 2.5

emd-criteria "${laws[@]}" --test spectrum.tsv --print ratios -c 0.5 >laws.ratios 2>/dev/null
near 'a ratio' "$(cell log10_ratio criterion=aic a=planck <laws.ratios)" -2.0144276863807695 1e-9
near 'the risk is per point' "$(cell log10_ratio criterion=risk <laws.ratios)" -0.05036069215951924 1e-9
near 'the elpd on the same data is the lppd' "$(cell log10_ratio criterion=elpd_test <laws.ratios)" -1.96537 0.15
emd_ratio() { emd-criteria "$@" --only emd --print ratios 2>/dev/null | cell log10_ratio; }
pipeline_ratio() {
    emd-loss "$@" 2>/dev/null | emd-ppf | emd-bemd --print pairs 2>/dev/null | cell bemd a=first |
        awk '{ printf "%.12f", log($1 / (1 - $1)) / log(10) }'
}
awk 'BEGIN { print "x y run"; for (i = 1; i <= 15; i++) print i, i + 2 * sin(i * i), "r" i % 5 }' >train.txt
rivals=(-y y --model 'first = a + b*x' --model 'second = a + b*x + c*x^2')
for options in '' --in-sample '--group run' '--loss squared' '--scale sigma*x' '--scale 2'; do
    read -ra words <<<"$options"
    near "EMD is that of the pipeline${options:+ with $options}" "$(emd_ratio "${rivals[@]}" "${words[@]}" train.txt)" \
        "$(emd-fit "${rivals[@]}" "${words[@]}" train.txt | pipeline_ratio)" 1e-9
done
# Fitted to train.txt, the two models are the means 2 and 5 x.
printf '%s\n' 'x y' '1 4' '1 6' '0 -2' '0 0' >train.txt
awk 'BEGIN { print "x y first second"; for (i = 0; i < 12; i++) print i % 2, 2 + i % 2 + 3 * sin(i * i), 2, i % 2 * 5 }' >test.txt
rivals=(-y y --model 'first = a' --model 'second = a*x' train.txt)
near 'EMD judges the test rows' "$(emd_ratio "${rivals[@]}" --test test.txt)" "$(pipeline_ratio -y y test.txt)" 1e-6
equal 'unless in sample' "$(emd_ratio "${rivals[@]}" --test test.txt --in-sample)" "$(emd_ratio "${rivals[@]}" --in-sample)"
refuses 'a row that EMD cannot hold out' 1 'stdin:5: model "m" cannot predict' \
    emd-criteria -y y --model 'm = a + b*x' <<<$'x y\n0 1\n0 2\n0 4\n1 3'
same_on_any_threads 'everything' emd-criteria "${laws[@]}" --print values 2>/dev/null

typed='planck = 119.10429723971883 / (lambda_um^5 * expm1(14387.768775039336 / (lambda_um * T)))'
near 'a typed law is the built-in one' \
    "$(emd-criteria --model "$typed" --prior 'T=loguniform(1000,10000),sigma=loguniform(1e-7,0.1)' \
        --only log_evidence --print values spectrum.tsv | cell value)" \
    "$(cell value model=planck criterion=log_evidence <laws.values)" 1e-6

# With a known scale of 1 and a ~ N(0, 1), y is normal with covariance I + 11', whence the evidence.
# Each point is predicted from the others by N(their sum / 4, 5/4).
printf 'y\n0.3\n-0.5\n1.1\n0.7\n' >four.tsv
mean=(-y y --model 'mean = a' --scale 1 --print values four.tsv)
emd-criteria "${mean[@]}" --prior 'a=normal(0,1)' >exact 2>/dev/null
near 'an exact evidence' "$(cell value criterion=log_evidence <exact)" -5.244473 0.08
near 'an exact LOO' "$(cell value criterion=elpd_loo <exact)" -5.013041 0.06
emd-criteria "${mean[@]}" --prior 'a=normal(0,1)' --evidence prior-mean >exact 2>messages
near 'the prior mean' "$(cell value criterion=log_evidence <exact)" -5.244473 0.06
check 'which converged' test "$(grep -c converged messages)" = 0

says() { emd-criteria "${@:2}" 2>&1 | grep -F -- "$1" >/dev/null; }
check 'a prior mean that has not converged' says 'not converged' "${laws[@]}" --evidence prior-mean --only log_evidence
check 'a fit outside the prior' says 'a = 0.4, lies outside' "${mean[@]}" --prior 'a=uniform(1,2)'
check 'a fit against its edge' says 'against the edge' "${mean[@]}" --prior 'a=uniform(0.3,9)'
check 'a fit in its tail' says 'far in the tail' "${mean[@]}" --prior 'a=normal(9,1)'
check 'an edge is near by ratios in a log-uniform prior' test "$(emd-criteria -y y -m 'mean = a' --only log_evidence \
    --prior 'a=normal(0,5),sigma=loguniform(0.001,100)' <<<$'y\n1\n2' 2>&1 | grep -c edge)" = 0
check 'a model that is undefined on part of the prior' says 'the model is undefined' -y y -m 'm = sqrt(a)' --scale 1 \
    --prior 'a=uniform(-1,1)' --only log_evidence four.tsv
check 'why AICc is blank' says 'it needs 4 observations or more, and there are 3' -y y -m 'mean = a' --only aicc <<<$'y\n1\n2\n4'

# The posterior of a is N(0.32, 1/5). Cut at 0, the evidence gains 2 Phi(0.32 sqrt 5).
evidence() { emd-criteria "$@" --only log_evidence --print values 2>/dev/null | cell value; }
near 'bounds rescale a prior' "$(evidence -y y -m 'mean = a' --scale 1 --prior 'a=normal(0,1)' --bounds a=0: four.tsv)" -4.822 0.06
refuses 'a prior outside the bounds' 2 'outside its bounds' emd-criteria "${mean[@]}" --prior 'a=uniform(-2,-1)' --bounds a=0:
read -r count centre variance < <(emd-criteria -y y -m 'mean = a' --scale 1 --prior 'a=normal(0,1)' --print draws four.tsv |
    cell value | awk '{ sum += $1; squares += $1^2 } END { print NR, sum / NR, squares / NR - (sum / NR)^2 }')
equal 'the number of draws' "$count" 4000
near 'their mean' "$centre" 0.32 0.03
near 'their variance' "$variance" 0.2 0.02

# With 40 exp(-(x - c)^2 / 8) as data, Laplace's approximation gives
# -50 ln(2 pi) + ln N(40; 0, 50) - ln(2e7) + ln(2 pi) - ln(2 sqrt(pi) 400 sqrt(pi)) / 2.
awk 'BEGIN { print "x y"; for (x = 0; x < 100; x++) print x, 40 * exp(-(x - 61)^2 / 8) }' >peak.txt
near 'a peak that no draw from the prior comes near' \
    "$(evidence -y y -m 'm = a*exp(-(x-c)^2/8)' --scale 1 --prior 'a=normal(0,50),c=uniform(-1e7,1e7)' peak.txt)" -115.933 0.12
near 'and its mirror image' \
    "$(evidence -y y -m 'm = a*exp(-(x-abs(c))^2/8)' --scale 1 --start c=60 --prior 'a=normal(0,50),c=uniform(-1e7,1e7)' peak.txt)" -115.240 0.12

emd-sim blackbody -T 20000 -L 100 >hot.tsv
near 'a default prior is widened to take in the fit' "$(evidence --model planck hot.tsv)" \
    "$(evidence --model planck --prior 'T=loguniform(1000,1e5)' hot.tsv)" 1e-6
check "but not the user's own" says 'lies outside' --model planck --prior 'T=loguniform(1000,1e4)' --only log_evidence hot.tsv
check 'no prior' says 'skipped the evidence, DIC, WAIC and LOO: a has no --prior' "${mean[@]}"
equal 'leaves the rest' "$(emd-criteria "${mean[@]}" 2>/dev/null | cell criterion | xargs)" 'loglik aic aicc bic emd'
equal 'EMD favours neither of two equal models' "$(emd-criteria -y y --model 'one = a' --model 'other = b' --only emd four.tsv 2>/dev/null | cell favours)none" none
check 'and says that it rules out none' says 'EMD rules out no model' -y y --model 'one = a' --model 'other = b' --only emd four.tsv
check 'a lead in AIC that is within sampling error' says 'No clear winner: in mean loss, probit leads logit' \
    "$examples/menarche.csv" -y Menarche --loss binomial --trials Total \
    -m 'probit = normcdf(a + b*Age)' -m 'logit = logistic(a + b*Age)' --only aic,emd
check 'disagreement' says 'disagree: zero by aic; mean by loglik.' -y y --scale 1 \
    --model 'zero = 0' --model 'mean = a' --only loglik,aic four.tsv

product=(-y y --model 'product = a*b' --prior 'a=uniform(0,1),b=uniform(0,1)' --scale 1 four.tsv)
refuses 'a fit that fails' 1 'model "product": the data do not determine' emd-criteria "${product[@]}"
check 'does not stop the evidence' says log_evidence "${product[@]}" --only log_evidence
refuses 'evidence without a prior' 2 "--prior 'a=" emd-criteria "${mean[@]}" --only log_evidence
refuses 'risk without test data' 2 'need --test' emd-criteria "${mean[@]}" --only risk
refuses 'a prior for nothing' 2 'names no free parameter' emd-criteria "${mean[@]}" --prior 'b=normal(0,1)'
refuses 'no likelihood' 1 'the likelihood is 0' emd-criteria -y y --model 'm = sqrt(a)' --scale 1 \
    --prior 'a=uniform(-2,-1)' four.tsv
refuses 'an exact fit' 1 'fits exactly' emd-criteria -y y --model 'm = a*x' <<<$'x y\n1 2\n2 4\n3 6'
refuses 'test data where the model is undefined' 1 'stdin:3: model "m"' emd-criteria -y radiance \
    --model 'm = a*log(lambda_um)' --test - spectrum.tsv <<<$'radiance lambda_um\n1 2\n1 -2'
