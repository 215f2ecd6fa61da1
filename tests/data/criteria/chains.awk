# Log-likelihoods of 12 observations under N(mean, 1), where the mean follows an autoregressive
# chain. Written as CmdStan does, with five rows of warm-up. Set chain, centre, memory and draws.
function uniform() { return (state = state * 16807 % 2147483647) / 2147483647 }
BEGIN {
    split("-1.6 -1.1 -0.7 -0.4 -0.2 0 0.1 0.3 0.6 0.9 1.5 7", y)
    state = 12345 * chain
    print "# stan_version_major = 2\n# model = normal_model\n# method = sample (Default)"
    print "#     num_warmup = 5\n#     save_warmup = true\n#     thin = 1 (Default)"
    printf "lp__,mean,log_lik_new.1"
    for (i = 1; i <= 12; i++) printf ",log_lik.%d", i
    print ""
    for (draw = -5; draw < draws; draw++) {
        if (draw == 0) print "# Adaptation terminated\n# Step size = 0.9\n# 0.5, 0.25"
        kick = uniform() + uniform() + uniform() + uniform() - 2
        x = memory * x + 0.6 * sqrt(1 - memory * memory) * kick
        mean = draw < 0 ? 50 : centre + x
        printf "-7,%.4f,0", mean
        for (i = 1; i <= 12; i++) printf ",%.3f", -0.9189 - (y[i] - mean) ^ 2 / 2
        print ""
    }
    print "# \n#  Elapsed Time: 0.01 seconds (Warm-up)"
}
