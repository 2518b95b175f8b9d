/* Starts llama.cpp's programs on this machine. */
#ifndef NATIVE_LLAMA_BENCH_NATIVE_H
#define NATIVE_LLAMA_BENCH_NATIVE_H

#include "llama/launcher.h"

extern const llama_launcher native_launcher;

#endif
