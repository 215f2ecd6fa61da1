# Microseconds for one solution of the pelts model by lsoda, with its rates compiled from C.
library(deSolve)
writeLines("
void rates(int *n, double *t, double *y, double *out, double *extra, int *counts)
{
    out[0] = (0.54 - 0.027 * y[1]) * y[0];
    out[1] = (0.024 * y[0] - 0.8) * y[1];
}", "rates.c")
stopifnot(system2("R", c("CMD", "SHLIB", "rates.c"), stdout = FALSE) == 0)
dyn.load(paste0("rates", .Platform$dynlib.ext))
solve <- function() {
  lsoda(c(34.6, 5.84), 1900:1920, "rates", NULL, dllname = "rates", initfunc = NULL,
        rtol = 1e-8, atol = 1e-8)
}
calls <- 3000
cat(system.time(for (i in seq_len(calls)) solve())[["user.self"]] / calls * 1e6)
