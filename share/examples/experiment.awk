# One calibration experiment, for: emd-calibrate --exec 'awk -f experiment.awk'
#
# Two fixed models predict y from x: "line" says x, and "curve" says x + (x^2 - x) / 4. Either is
# the truth, and an offset that neither knows of is added. Both assume Gaussian noise.
function normal() { return sqrt(-2 * log(1 - rand())) * cos(6.283185307179586 * rand()) }
function predict(model, x) { return model == "line" ? x : x + (x * x - x) / 4 }
function loss(e, s) { return log(2.5066282746310002 * s) + e * e / (2 * s * s) }

function observe(n,    i) {
    for (i = 1; i <= n; i++) {
        x[i] = rand()
        y[i] = predict(truth, x[i]) + offset + noise * normal()
    }
}

function report(model, source, n,    i) {
    for (i = 1; i <= n; i++)
        print model, source, loss(y[i] - predict(model, x[i]), scale[model])
}

BEGIN {
    srand(ENVIRON["EMD_SEED"] + 0)
    split("line curve", models)
    truth = models[1 + (rand() < 0.5)]
    offset = 0.03 * normal()
    noise = 0.02 * exp(2 * rand())
    n = 300

    print "model source loss"
    observe(n)
    for (m = 1; m <= 2; m++) {
        squares = 0
        for (i = 1; i <= n; i++)
            squares += (y[i] - predict(models[m], x[i])) ^ 2
        s = scale[models[m]] = sqrt(squares / n)
        report(models[m], "observed", n)
        for (i = 1; i <= n; i++)
            print models[m], "synthetic", loss(s * normal(), s)
    }
    observe(4 * n)
    for (m = 1; m <= 2; m++)
        report(models[m], "test", 4 * n)
}
