#include "debuginfo/symbols/symbols.h"

#include "debuginfo/symbols/elf_image.h"
#include "debuginfo/symbols/jit_image.h"
#include "debuginfo/symbols/kernel_image.h"

#include <errno.h>

static bool open_given_vmlinux(struct pd_symbols *symbols, const char *path)
{
	PD_AUTO(pd_elf_file) vmlinux = pd_elf_file_open(path);

	if (!vmlinux && errno != ENOEXEC && errno != EINVAL)
		return pd_fail_errno(symbols->diag, "%s: cannot open", path);
	if (!vmlinux || !vmlinux->symtab)
		return pd_fail(symbols->diag,
			       "%s: not an ELF file with symbols; --vmlinux takes the "
			       "unstripped kernel, and --kallsyms a copy of /proc/kallsyms",
			       path);
	symbols->given_vmlinux = PD_NEW(pd_elf_build);
	symbols->given_vmlinux->files.build_id = vmlinux->build_id;
	pd_found_adopt(&symbols->given_vmlinux->files, PD_MOVE(vmlinux));
	return true;
}

bool pd_symbols_new(struct pd_symbols **made, const struct pd_symbol_options *options,
		    struct pd_names *names, struct pd_diag *diag)
{
	PD_AUTO(pd_symbols) symbols = PD_NEW(pd_symbols);

	symbols->names = names;
	symbols->diag = diag;
	pd_this_host_init(&symbols->host, names);
	if (!pd_finder_new(&symbols->finder, options, diag) ||
	    (options->vmlinux && !open_given_vmlinux(symbols, options->vmlinux)) ||
	    (options->kallsyms &&
	     !pd_kallsyms_read(&symbols->given_kallsyms, options->kallsyms, diag)))
		return false;
	*made = PD_MOVE(symbols);
	return true;
}

void pd_symbols_free(struct pd_symbols *symbols)
{
	PD_EACH (image, symbols->images) {
		pd_cfi_cleanup(&(*image)->cfi);
		pd_debug_info_cleanup(&(*image)->debug_info);
		pd_dwarf_file_cleanup(&(*image)->dwarf_ahead);
		free(*image);
	}
	pd_buf_release(&symbols->srcline);
	PD_EACH (build, symbols->builds)
		pd_elf_build_cleanup(build);
	PD_EACH (kallsyms, symbols->kallsyms)
		pd_kallsyms_cleanup(kallsyms);
	pd_task_await(&symbols->kallsyms_ahead.task);
	pd_kallsyms_cleanup(&symbols->kallsyms_ahead.table);
	free(symbols->kallsyms_ahead.path);
	free(symbols->images.items);
	free(symbols->builds.items);
	free(symbols->kallsyms.items);
	pd_keyset_release(&symbols->image_keys);
	pd_keyset_release(&symbols->build_keys);
	pd_keyset_release(&symbols->kallsyms_paths);
	pd_keyset_release(&symbols->advice);
	pd_elf_build_cleanup(&symbols->given_vmlinux);
	pd_kallsyms_cleanup(&symbols->given_kallsyms);
	pd_finder_cleanup(&symbols->finder);
	free(symbols);
}

/* Equal images are kept once, so that a thousand recordings of one program cost as much as one. */
struct pd_image *pd_symbols_keep(struct pd_symbols *symbols, const struct pd_image *image)
{
	const uint64_t key[] = { (uintptr_t)image->build,
				 (uintptr_t)image->table,
				 (uintptr_t)image->advice,
				 image->shift,
				 image->kind,
				 image->trust };
	struct pd_image **slot =
		PD_SLOT(symbols->images, pd_keyset_add(&symbols->image_keys, key, sizeof(key)));

	if (!*slot) {
		*slot = PD_NEW(pd_image);
		**slot = *image;
	}
	return *slot;
}

struct pd_image *pd_symbols_open(struct pd_symbols *symbols, const struct pd_mapping *mapping,
				 const struct pd_origin *origin, uint64_t time)
{
	const struct pd_file *file = mapping->file;
	struct pd_image image = {
		.symbols = symbols, .kind = file->kind, .trust = PD_NOT_FOUND, .advice = ""
	};

	switch (file->kind) {
	case PD_FILE_USER:
	case PD_FILE_VDSO:
		pd_open_elf_image(&image, mapping, origin, time);
		/* What has no name on any disk and no build-id may have been generated. */
		if (!image.build && !file->build_id.length &&
		    pd_text_starts(pd_name_text(symbols->names, file->path), PD_TEXT("/memfd:")))
			image.kind = PD_FILE_JIT;
		break;
	case PD_FILE_KERNEL:
		pd_open_kernel_image(&image, file, origin);
		break;
	case PD_FILE_MODULE:
		pd_open_module_image(&image, mapping, origin);
		break;
	case PD_FILE_JIT:
		image.trust = PD_CHECKED;
		image.advice = PD_JIT_NAMES_NOTHING;
		break;
	case PD_FILE_KSYMBOL:
		image.trust = PD_CHECKED;
		break;
	case PD_FILE_OTHER:
		pd_image_judge(&image, PD_CHECKED, "there are no symbols for this kind of memory");
		break;
	}
	return pd_symbols_keep(symbols, &image);
}

static void describe(struct pd_symtab *table, uint64_t address, struct pd_names *names,
		     struct pd_function *function)
{
	const struct pd_symbol *symbol = pd_symtab_find(table, address, &function->valid);

	if (symbol)
		pd_symtab_describe(table, symbol, address, names, function);
}

static struct pd_function unnamed(const struct pd_image *image)
{
	return (struct pd_function){ .name = PD_UNKNOWN,
				     .valid = PD_VALID_EVERYWHERE,
				     .is_checked = image->trust == PD_CHECKED };
}

static struct pd_function read_function(struct pd_image *image, const struct pd_mapping *mapping,
					uint64_t address)
{
	struct pd_names *names = image->symbols->names;
	bool is_module = image->kind == PD_FILE_MODULE;
	struct pd_function function = unnamed(image);

	if (image->kind == PD_FILE_KSYMBOL) {
		function.name = pd_name_keep(names, mapping->file->path); /* as all symbols are */
		function.offset = address - mapping->start;
		function.size = PD_MIN(mapping->end - mapping->start, UINT32_MAX);
	} else if (image->table && (!is_module || pd_module_table_fits(image->table, mapping))) {
		describe(image->table, address + image->shift, names, &function);
	} else if (image->build && is_module) {
		describe(pd_elf_build_symbols(image->build), address - mapping->start, names,
			 &function);
	} else if (pd_image_elf_address(image, mapping, address, &address)) {
		pd_elf_build_describe(image->build, address, names, &function);
	}
	return function;
}

struct pd_function pd_image_function(struct pd_image *image, const struct pd_mapping *mapping,
				     uint64_t address)
{
	const struct pd_function none = { .name = PD_UNKNOWN };
	struct pd_function function = unnamed(image);
	uint64_t elf_address;

	if (image->build)
		pd_task_await(&image->build->loading);
	if (image->build && image->build->was_intact_then &&
	    pd_image_elf_address(image, mapping, address, &elf_address) &&
	    pd_elf_build_recall(image->build, elf_address, image->symbols->names, &function))
		return function;
	if (!pd_image_may_be_read(image, PD_USE_NAMES))
		return none;
	function = read_function(image, mapping, address);

	/*
	 * The tables are copies, so the files matter only if one was loaded since the last check.
	 */
	if (image->build && image->build->has_unchecked_table) {
		if (!pd_image_is_intact(image, PD_USE_NAMES))
			return none;
		image->build->has_unchecked_table = false;
	}
	return function;
}
