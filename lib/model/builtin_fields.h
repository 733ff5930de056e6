/*
 * builtin_fields: the table of the fields that pd knows. Adding a row is enough to make a field
 * work in every command, option and format.
 */
#pragma once

#include "model/record.h"
#include "model/value.h"

/* The fields of a sample, numbered as awk numbers them. Other kinds share the first five. */
enum pd_column {
	PD_COLUMN_KIND = 1,
	PD_COLUMN_TIME,
	PD_COLUMN_CPU,
	PD_COLUMN_PID,
	PD_COLUMN_TID,
	PD_COLUMN_EVENT,
	PD_COLUMN_PERIOD,
	PD_COLUMN_MODE,
	PD_COLUMN_IP,
	PD_COLUMN_COMM,
	PD_COLUMN_PATH,
	PD_COLUMN_SYMBOL,
	PD_COLUMN_STACK,
	PD_COLUMN_STACK_PATHS,
	PD_COLUMN_STACK_IPS,
	PD_COLUMN_EXTRAS, /* all the rest */
};

enum pd_field_trait {
	/* Each frame of a stack has its own value, which depends on the frame's: */
	PD_OF_FRAME_NAMES = 1 << 0,   /* symbol and path */
	PD_OF_FRAME_ADDRESS = 1 << 1, /* address and mode */
	PD_OF_FRAME_SOURCE = 1 << 2,  /* source line */
	PD_OF_FRAME = PD_OF_FRAME_NAMES | PD_OF_FRAME_ADDRESS | PD_OF_FRAME_SOURCE,
	/*
	 * The built-in field wins even if the input has a field of the same name. For all other
	 * names the input's field wins. Scripts depend on both, so never give a new field this
	 * trait.
	 */
	PD_KEEPS_NAME = 1 << 3,
	PD_IF_RECORDED = 1 << 4, /* most recordings lack it */
	PD_IN_LANES = 1 << 5,    /* with a frozen memory, its getter changes nothing */
};

/* What a getter may remember between samples. Set `names` and zero the rest. */
struct pd_field_memory {
	struct pd_names *names;
	PD_VEC(pd_name) derived; /* cached results, by source name */
	/* Paths and comms are given as passing names. The owner empties `derived` at each sweep. */
	bool lets_names_pass;
	struct pd_buf spelling;
	const struct pd_frame *frame; /* the stack frame being evaluated, or NULL */
	bool is_frozen; /* a getter that would have to change anything gives no value */
};

typedef struct pd_value pd_getter(const struct pd_record *record, struct pd_field_memory *memory);

/* For getters. PD_NONE gives no value. */
static inline struct pd_value pd_name_value(pd_name name)
{
	return (struct pd_value){ name ? PD_HOLDS_NAME : PD_HOLDS_NOTHING, .number = name };
}

struct pd_value pd_dso_value(struct pd_field_memory *memory, pd_name path);
struct pd_value pd_symoff_value(struct pd_field_memory *memory, pd_name symbol, uint64_t offset);

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the order is that of the rows */
struct pd_builtin_field {
	const char *name;
	enum pd_type type;
	/* NULL if readers give it as name=value. It need not set the value's type. */
	pd_getter *get;
	const char *meaning;   /* NULL hides it from lists */
	const char *title;     /* of its column in a table; NULL for the name */
	const char *remedy;    /* advice if samples lack it, or NULL */
	const char *source;    /* the input's field that it is computed from, or NULL */
	unsigned needs;        /* a set of enum pd_needs */
	unsigned traits;       /* a set of enum pd_field_trait */
	enum pd_column column; /* where a line holds it; 0 for name=value */
};

/* Ends with a row that has no name. */
extern const struct pd_builtin_field pd_builtin_fields[];
