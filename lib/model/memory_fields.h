/*
 * memory_fields: the getters of the fields derived from a sample's addr and data_src.
 */
#pragma once

#include "model/builtin_fields.h"

/* False if the sample has none. It needs PD_NEED_EXTRAS. */
bool pd_data_address_of(const struct pd_record *record, uint64_t *address);

pd_getter pd_get_mem, pd_get_snoop, pd_get_tlb;
pd_getter pd_get_symbol_daddr, pd_get_symoff_daddr, pd_get_dso_daddr, pd_get_dcacheline;
