#include "fuzz.h"

#include <emd/circuit.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    emd_error err;
    FILE *in = size ? fmemopen((void *)data, size, "r") : NULL;
    if (in) {
        emd_circuit_file_free(emd_circuit_read(in, "c", NULL, &err));
        fclose(in);
    }
    return 0;
}
