/*
 * report_options: the options that pd-hist and pd-diff share.
 */
#pragma once

#include "common/cli.h"
#include "view/view.h"

enum {
	CLI_KEY_FORMAT = CLI_FIRST_OWN_KEY,
	CLI_KEY_TIME_QUANTUM,
	CLI_KEY_CHILDREN,
	CLI_KEY_NO_CHILDREN,
	CLI_KEY_TOP,
	CLI_KEY_PERCENT_LIMIT,
	CLI_KEY_WEIGHT,
	CLI_KEY_ORDER,
	CLI_FIRST_REPORT_KEY, /* the first key for a command's own options */
};

/* clang-format off */
#define CLI_REPORT_OPTIONS(default_keys, formats)                                                  \
	{ "sort", 's', "KEY,...", 0,                                                               \
	  "Group samples by these keys (default: " default_keys ")", 0 },                          \
	{ "parent", 'p', "REGEX", 0, "Also group by the innermost function that matches", 0 },     \
	{ "time-quantum", CLI_KEY_TIME_QUANTUM, "TIME", 0,                                         \
	  "Also group by time, in steps such as 10ms or 1s", 0 },                                  \
	{ "event", 'e', "LIST", 0, "Show only these events", 0 },                                  \
	{ "events", 0, NULL, OPTION_ALIAS | OPTION_HIDDEN, NULL, 0 },                              \
	{ "children", CLI_KEY_CHILDREN, NULL, 0,                                                   \
	  "Also count each sample in its callers' rows", 0 },                                      \
	{ "no-children", CLI_KEY_NO_CHILDREN, NULL, 0, "Undo --children", 0 },                     \
	{ "weight", CLI_KEY_WEIGHT, "FIELD", 0, "Sum this field instead of the period", 0 },       \
	{ "order", CLI_KEY_ORDER, "ORDER", 0, "Order rows by period (the default) or by key", 0 }, \
	{ "top", CLI_KEY_TOP, "N", 0, "Show only the first N rows of each event", 0 },             \
	{ "percent-limit", CLI_KEY_PERCENT_LIMIT, "P", 0,                                          \
	  "Show only rows of at least P percent", 0 },                                             \
	{ "format", CLI_KEY_FORMAT, "FORMAT", 0, formats, 0 }
/* clang-format on */

#define CLI_REPORT_KEYS_HELP "Any field can be a key; pd-cat --list-fields lists them.\n\n"

struct cli_report {
	struct pd_profile_options profile;
	struct pd_view view;
	unsigned needs; /* what is needed beyond the profile's needs */
};

/* The command offers the formats up to and including `last_format`. */
error_t cli_parse_report_option(struct cli_report *report, int key, const char *value,
				enum pd_report_format last_format);
/* Parses a percentage, with or without the % sign, or exits with a usage error. */
double cli_percent(const char *option, const char *value);
/* An option's value must be one of two words. Returns whether it is the second. */
bool cli_is_second(const char *option, const char *value, const char *first, const char *second);
/* Counts `count` of the command's inputs into the profile, and warns of what they lacked. */
bool cli_read_profile(struct cli *cli, struct pd_profile *profile, size_t first, size_t count);
/* The same, with a sink that feeds the profile. */
bool cli_read_through(struct cli *cli, struct pd_sink *sink, struct pd_profile *profile,
		      size_t first, size_t count);
