/* Starts llama.cpp's programs on this machine. */
#ifndef LLAMA_NATIVE_H
#define LLAMA_NATIVE_H

#include "llama/launcher.h"

extern const llama_launcher native_launcher;

/* The variables that llama.cpp inherits on this machine. */
extern const char *const native_inherit[];

#endif
