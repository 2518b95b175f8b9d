#include "system/installation.h"

#include "base/files.h"

const char *installation_program(void)
{
    static char *program;
    if (!program)
        program = realpath("/proc/self/exe", NULL);
    return text_or(program, "bfw");
}

char *installation_path(const char *relative)
{
    AUTO_FREE char *beside = path_directory(installation_program());
    AUTO_FREE char *above = path_directory(beside), *parts = path_join(beside, "lib/bfw");
    return path_join(path_is_directory(parts) ? beside : above, relative);
}
