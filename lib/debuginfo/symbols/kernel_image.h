/*
 * kernel_image: fills in the image of the kernel or a module, from an ELF file or from kallsyms.
 */
#pragma once

#include "debuginfo/symbols/image.h"

/* Has another thread read that build's stored table, which will probably be needed. */
void pd_expect_kernel(struct pd_symbols *symbols, const struct pd_build_id *id);
void pd_open_kernel_image(struct pd_image *image, const struct pd_file *file,
			  const struct pd_origin *origin);
void pd_open_module_image(struct pd_image *image, const struct pd_mapping *mapping,
			  const struct pd_origin *origin);
/*
 * Whether the kernel that runs now has that symbol at that address. It reads all of kallsyms once.
 */
bool pd_running_kernel_has(struct pd_symbols *symbols, pd_name anchor, uint64_t address);
/* Whether a module's symbols in kallsyms are at the addresses where it was loaded. */
bool pd_module_table_fits(const struct pd_symtab *table, const struct pd_mapping *mapping);
