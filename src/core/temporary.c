#include "core/temporary.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

static const char *temporary_folder(void)
{
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

int temporary_fail(emd_error *err)
{
    emd_error_from_errno(err, temporary_folder());
    return EMD_FAIL_IN(err, "a temporary file");
}

FILE *temporary_open(emd_error *err)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/emd.XXXXXX", temporary_folder());
    const int descriptor = mkostemp(path, O_CLOEXEC);
    FILE *file = descriptor >= 0 && unlink(path) == 0 ? fdopen(descriptor, "w+") : NULL;
    if (!file)
        temporary_fail(err);
    if (!file && descriptor >= 0)
        close(descriptor);
    return file;
}

int temporary_rewind(FILE *file, emd_error *err)
{
    if (fflush(file) != 0 || ferror(file) || fseek(file, 0, SEEK_SET) != 0)
        return temporary_fail(err);
    return 0;
}
