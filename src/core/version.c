#include <emd/version.h>

const char *emd_version(void)
{
    return PACKAGE_VERSION;
}
