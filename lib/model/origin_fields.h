/*
 * origin_fields: the getters of the fields that say where and when a sample was taken.
 */
#pragma once

#include "model/builtin_fields.h"

struct pd_value pd_get_date(const struct pd_record *record, struct pd_field_memory *memory);
struct pd_value pd_get_host(const struct pd_record *record, struct pd_field_memory *memory);
struct pd_value pd_get_input(const struct pd_record *record, struct pd_field_memory *memory);
struct pd_value pd_get_buildid(const struct pd_record *record, struct pd_field_memory *memory);

/* The date in nanoseconds since 1970: from a date= field, as in totals, or else from the time. */
bool pd_date_of(const struct pd_record *record, uint64_t *date);
