/*
 * place_fields: the getters of the fields that look up an address in the binaries.
 */
#pragma once

#include "model/builtin_fields.h"

struct pd_value pd_get_file_ip(const struct pd_record *record, struct pd_field_memory *memory);
struct pd_value pd_get_symoff(const struct pd_record *record, struct pd_field_memory *memory);
struct pd_value pd_get_inlined(const struct pd_record *record, struct pd_field_memory *memory);
