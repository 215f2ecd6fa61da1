#!/usr/bin/env bash
# Add up the cases in the logs that `make check` left in the current folder.
cat tests/*.log tests/cli/*.log | awk '
    /^ok - / { passed++ }
    /^not ok - / { failed++ }
    /Synthesis:/ { split($0, n, /[^0-9]+/); passed += n[3]; failed += n[4] }
    END { printf "%d passed, %d failed\n", passed, failed }'
