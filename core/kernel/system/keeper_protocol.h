/*
 * What a keeper and its owner say on their socket. The keeper's standard output and error are
 * pipes to the owner, which every command inherits. Closing the socket stops the command.
 */
#ifndef SYSTEM_KEEPER_PROTOCOL_H
#define SYSTEM_KEEPER_PROTOCOL_H

#include <stdint.h>

/* The descriptors after the socket, up to KEEPER_DESCRIPTORS, are held until the keeper exits. */
enum { KEEPER_SOCKET = 3, KEEPER_DESCRIPTORS = 8 };

/* Followed by `bytes` of NUL-terminated strings: the program, the directory (empty for the
 * keeper's), the arguments, the environment and the cleanup command. */
typedef struct keeper_request {
    uint32_t bytes, argument_count, variable_count, cleanup_count;
    double timeout_s;
} keeper_request;

typedef struct keeper_report {
    int32_t start_error, wait_status, timed_out, cleanup_failed;
    int32_t left_work; /* it ended by itself, and something that it had started was killed */
    double wall_s, user_s, system_s;
    int64_t max_rss_bytes;
} keeper_report;

#endif
