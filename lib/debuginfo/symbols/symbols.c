#include "debuginfo/symbols/demangle.h"
#include "debuginfo/symbols/image.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

static bool open_given_vmlinux(struct pd_symbols *symbols, const char *path)
{
	PD_AUTO(pd_elf_file) vmlinux = pd_elf_file_open(path);

	if (!vmlinux && errno != ENOEXEC && errno != EINVAL)
		return pd_fail_errno(symbols->diag, "%s: cannot open", path);
	if (!vmlinux || !vmlinux->symtab)
		return pd_fail(symbols->diag,
			       "%s: not an ELF file with symbols; --vmlinux takes the unstripped "
			       "kernel, and --kallsyms a table",
			       path);
	symbols->given_vmlinux = PD_NEW(pd_build);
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
	pd_host_init(&symbols->host, names);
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
		if ((*image)->jit)
			pd_jit_free((*image)->jit);
		free(*image);
	}
	PD_EACH (build, symbols->builds)
		pd_build_cleanup(build);
	PD_EACH (kallsyms, symbols->kallsyms)
		pd_kallsyms_cleanup(kallsyms);
	free(symbols->images.items);
	free(symbols->builds.items);
	free(symbols->kallsyms.items);
	pd_keyset_release(&symbols->image_keys);
	pd_keyset_release(&symbols->build_keys);
	pd_keyset_release(&symbols->kallsyms_paths);
	pd_keyset_release(&symbols->advice);
	pd_build_cleanup(&symbols->given_vmlinux);
	pd_kallsyms_cleanup(&symbols->given_kallsyms);
	pd_finder_cleanup(&symbols->finder);
	free(symbols);
}

void pd_image_judge(struct pd_image *image, enum pd_trust trust, const char *format, ...)
{
	struct pd_keyset *known = &image->symbols->advice;
	char advice[sizeof(image->symbols->diag->failure)];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(advice, sizeof(advice), format, arguments);
	va_end(arguments);

	uint32_t index = pd_keyset_add(known, advice, strlen(advice));

	image->advice = known->keys.items[index].bytes;
	image->trust = trust;
}

/* Equal images are kept once, so that a thousand recordings of one program cost as much as one. */
static struct pd_image *keep(struct pd_symbols *symbols, const struct pd_image *image)
{
	const uint64_t key[] = { (uintptr_t)image->build,
				 (uintptr_t)image->table,
				 (uintptr_t)image->jit,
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
				 const struct pd_file *jitdump, const struct pd_origin *origin,
				 uint64_t time)
{
	const struct pd_file *file = mapping->file;
	struct pd_image image = {
		.symbols = symbols, .kind = file->kind, .trust = PD_MISSING, .advice = ""
	};

	switch (file->kind) {
	case PD_FILE_USER:
	case PD_FILE_VDSO:
		pd_open_elf_image(&image, file, origin, time);
		break;
	case PD_FILE_KERNEL:
		pd_open_kernel_image(&image, file, origin);
		break;
	case PD_FILE_MODULE:
		pd_open_module_image(&image, mapping, origin);
		break;
	case PD_FILE_JIT:
		pd_open_jit_image(&image, file, jitdump, origin);
		break;
	case PD_FILE_KSYMBOL:
		image.trust = PD_CHECKED;
		break;
	case PD_FILE_OTHER:
		pd_image_judge(&image, PD_CHECKED, "there are no symbols for such memory");
		break;
	}
	return keep(symbols, &image);
}

enum pd_trust pd_image_trust(const struct pd_image *image)
{
	return image->trust;
}

const char *pd_image_advice(const struct pd_image *image)
{
	return image->advice;
}

bool pd_image_changes_over_time(const struct pd_image *image)
{
	return image->jit;
}

bool pd_image_elf_address(const struct pd_image *image, const struct pd_mapping *mapping,
			  uint64_t address, uint64_t *elf_address)
{
	if (!image->build || image->kind == PD_FILE_MODULE)
		return false;
	*elf_address = address + image->shift;
	return image->kind == PD_FILE_KERNEL ||
	       pd_build_address(image->build, mapping, address, elf_address);
}

static pd_name name_in(struct pd_symtab *table, uint64_t address, struct pd_reach *reach,
		       struct pd_names *names)
{
	const struct pd_symbol *symbol = pd_symtab_find(table, address, reach);

	return symbol ? pd_symtab_name(table, symbol, names) : PD_UNKNOWN;
}

static pd_name lasting_name(struct pd_image *image, const struct pd_mapping *mapping,
			    uint64_t address, struct pd_reach *reach)
{
	struct pd_names *names = image->symbols->names;
	bool is_module = image->kind == PD_FILE_MODULE;

	if (image->kind == PD_FILE_KSYMBOL)
		return mapping->file->path;
	if (image->table && (!is_module || pd_module_table_fits(image->table, mapping)))
		return name_in(image->table, address + image->shift, reach, names);
	if (image->build && is_module)
		return name_in(pd_build_symbols(image->build), address - mapping->start, reach,
			       names);
	if (pd_image_elf_address(image, mapping, address, &address))
		return pd_build_name(image->build, address, reach, names);
	return PD_UNKNOWN;
}

struct pd_naming pd_image_symbol(struct pd_image *image, const struct pd_mapping *mapping,
				 uint64_t address, uint64_t time)
{
	if (image->jit)
		return pd_jit_name(image, address, time);
	struct pd_naming naming = { .reach = PD_ANY_REACH,
				    .is_checked = image->trust == PD_CHECKED };

	naming.symbol = lasting_name(image, mapping, address, &naming.reach);
	return naming;
}

/* A module's tables are of no use until relocated, so they are not lent. */
static struct pd_found *lent_files(struct pd_image *image, bool with_dwarf)
{
	if (!image->build || image->kind == PD_FILE_MODULE)
		return NULL;
	if (with_dwarf)
		pd_find_dwarf(image->symbols->finder, &image->build->files);
	return &image->build->files;
}

Elf *pd_image_code(struct pd_image *image)
{
	const struct pd_found *files = lent_files(image, false);

	return files && files->code ? files->code->elf : NULL;
}

Elf *pd_image_debug(struct pd_image *image)
{
	const struct pd_found *files = lent_files(image, true);

	return files && files->debug ? files->debug->elf : NULL;
}

Elf *pd_image_debug_supplement(struct pd_image *image)
{
	const struct pd_found *files = lent_files(image, true);

	return files && files->supplement ? files->supplement->elf : NULL;
}

pd_name pd_symbols_demangle(struct pd_symbols *symbols, const char *linkage_name)
{
	PD_LOCAL(pd_buf) name = { 0 };

	if (symbols->finder->options.no_demangle)
		return pd_intern(symbols->names, pd_text_of(linkage_name));
	pd_put_demangled(&name, linkage_name);
	return pd_intern(symbols->names, pd_buf_text(&name));
}
