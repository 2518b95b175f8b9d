/* For plugins that claim a command line: building the configuration that it stands for. */
#ifndef LINES_LINES_H
#define LINES_LINES_H

#include "kit/kit.h"

/* Defines the entry point of such a plugin. The further arguments are fields of its bfw_plugin. */
#define LINE_PLUGIN(hook, ...)                                                                     \
    static const void *line_extension(const char *id)                                              \
    {                                                                                              \
        static const bfw_line line = {sizeof line, hook};                                          \
        return text_is(id, BFW_EXT_LINE) ? &line : NULL;                                           \
    }                                                                                              \
    const bfw_plugin *bfw_plugin_v1(void)                                                          \
    {                                                                                              \
        static const bfw_plugin plugin = {BFW_PLUGIN_INIT, .version = "1",                         \
                                          .extension = line_extension, __VA_ARGS__};               \
        return &plugin;                                                                            \
    }

/* The member `key` of `map`, made an empty map first if it is absent. */
bfw_value *lines_group(const bfw_host *host, bfw_value *map, const char *key);

/* A string of a configuration that stands for exactly `text`, even where that has a "${". */
const bfw_value *lines_literal(const bfw_host *host, const char *text);

/* A string that a configuration splits into exactly these words. */
const bfw_value *lines_command(const bfw_host *host, const bfw_value *words);

/* Makes `values` the compared axis. A single value is measured as it is. */
void lines_compare(const bfw_host *host, bfw_value *config, const char *axis,
                   const bfw_value *values);

/* Replies with a JSON text, or with {key: value}. Both return BFW_OK. */
int32_t lines_reply_json(const bfw_host *host, const char *json);
int32_t lines_reply(const bfw_host *host, const char *key, const bfw_value *value);

/* Replies with a configuration, and an `intro` that may be NULL. Fails if a --set would replace
 * what the line itself says. */
int32_t lines_reply_config(const bfw_host *host, const bfw_value *config, const char *intro);

/* The text that the last --set gives to `name`, or NULL. */
const char *lines_set(const bfw_host *host, const char *name);

#endif
