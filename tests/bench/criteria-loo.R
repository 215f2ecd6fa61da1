# WAIC and PSIS-LOO of a matrix of log-likelihoods, with data.table and loo.
matrix <- as.matrix(data.table::fread(commandArgs(TRUE)[1], nThread = 1))
suppressWarnings(cat(loo::waic(matrix)$estimates[1],
                     loo::loo(matrix, r_eff = rep(1, ncol(matrix)))$estimates[1], "\n"))
