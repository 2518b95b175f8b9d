/* Where bfw's own files are, found from the running program so that the tree can be moved. */
#ifndef SYSTEM_INSTALLATION_H
#define SYSTEM_INSTALLATION_H

const char *installation_program(void);
/* `relative` starts at the prefix, or at the build directory. */
char *installation_path(const char *relative);

#endif
