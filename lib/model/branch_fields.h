/*
 * branch_fields: the getters for a sample that stands for one branch.
 */
#pragma once

#include "model/builtin_fields.h"

/* The mode and path of an address other than the sample's own, from the sample's mappings. */
struct pd_frame pd_frame_at(const struct pd_record *record, uint64_t address);

pd_getter pd_get_addr_from, pd_get_dso_from, pd_get_symbol_from, pd_get_srcline_from;
pd_getter pd_get_addr_to, pd_get_dso_to, pd_get_symbol_to, pd_get_srcline_to;
pd_getter pd_get_mispredict, pd_get_cycles, pd_get_in_tx, pd_get_abort;
