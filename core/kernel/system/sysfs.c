#include "system/sysfs.h"

#include "base/files.h"

static char *system_path(const char *format, va_list arguments)
{
    AUTO_FREE char *path = text_vformat(format, arguments);
    AUTO_FREE char *moved = text_format("%s%s", text_or(getenv("BFW_SYSROOT"), ""), path);
    return text_copy(path_exists(moved) ? moved : path);
}

char *sysfs_read(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *path = system_path(format, arguments);
    va_end(arguments);
    return files_read_small(path);
}

json_t *sysfs_list(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *path = system_path(format, arguments);
    va_end(arguments);
    return files_list(path);
}

char *sysfs_field(const char *text, const char *name)
{
    for (const char *line = text; line && *line; line += *line == '\n') {
        size_t length = strcspn(line, "\n"), skipped = strlen(name);
        if (text_starts(line, name) && skipped < length && strchr(" \t:=", line[skipped])) {
            skipped += strspn(line + skipped, " \t:=\"");
            return text_slice(line + skipped, strcspn(line + skipped, "\"\n"));
        }
        line += length;
    }
    return NULL;
}
