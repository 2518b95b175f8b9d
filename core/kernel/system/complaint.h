/* The line of a failed command's output that says why it failed. */
#ifndef SYSTEM_COMPLAINT_H
#define SYSTEM_COMPLAINT_H

/* Shortened, and without secrets. Empty if the command printed nothing. */
char *complaint_find(const char *out, const char *err);

#endif
