#include "debuginfo/symbols/kernel_image.h"

#include "debuginfo/symbols/elf_image.h"
#include "model/path.h"
#include "store/identity.h"
#include "store/store.h"

#define LIVE_TABLE "/proc/kallsyms"
#define NAME_THE_KERNEL "give its symbols with --kallsyms or --vmlinux"

enum {
	MODULE_ALIGNMENT = 4096
};

static void read_table(void *context)
{
	struct pd_kallsyms_reading *reading = context;
	struct stat status;

	if (!stat(reading->path, &status) && S_ISREG(status.st_mode))
		pd_kallsyms_read(&reading->table, reading->path, &reading->why);
}

void pd_expect_kernel(struct pd_symbols *symbols, const struct pd_build_id *id)
{
	const struct pd_symbol_options *options = &symbols->finder->options;
	struct pd_kallsyms_reading *ahead = &symbols->kallsyms_ahead;

	if (ahead->path || symbols->kallsyms.count || options->kallsyms || options->vmlinux ||
	    pd_crew_size(options->crew) == 1)
		return;
	if (id->length &&
	    (ahead->path = pd_store_path(symbols->finder->store, id, PD_MEMBER_KALLSYMS)))
		pd_task_start(&ahead->task, options->crew, PD_NEEDED_LATE, read_table, ahead);
}

/* Reads each table once. NULL if it cannot be used; the first time, `why` then has the reason. */
static struct pd_kallsyms *table_at(struct pd_symbols *symbols, const char *path,
				    struct pd_diag *why)
{
	if (!path)
		return NULL;

	size_t known = symbols->kallsyms.count;
	uint32_t index = pd_keyset_add(&symbols->kallsyms_paths, path, strlen(path));
	struct pd_kallsyms **slot = PD_SLOT(symbols->kallsyms, index);
	struct pd_kallsyms_reading own = { .path = (char *)path },
				   *reading = &symbols->kallsyms_ahead;

	if (index < known)
		return *slot;
	if (reading->path && !strcmp(reading->path, path))
		pd_task_await(&reading->task);
	else
		read_table(reading = &own);
	if ((*slot = PD_MOVE(reading->table)))
		pd_say(symbols->diag, PD_DETAIL, "%s: read for kernel symbols", path);
	else if (reading->why.failed)
		pd_say(symbols->diag, PD_DETAIL, "%s", reading->why.failure);
	if (*slot || reading->why.failed)
		*why = reading->why;
	return *slot;
}

static struct pd_kallsyms *stored_table(struct pd_symbols *symbols, const struct pd_build_id *id,
					struct pd_diag *why)
{
	const char *store = symbols->finder->store;
	PD_AUTO_FREE char *path = id->length ? pd_store_path(store, id, PD_MEMBER_KALLSYMS) : NULL;
	struct pd_kallsyms *kallsyms = table_at(symbols, path, why);

	if (kallsyms)
		pd_store_note_use(store, id);
	return kallsyms;
}

static bool has_anchor(const struct pd_file *kernel)
{
	return kernel && kernel->anchor && kernel->anchor_address;
}

/* The kernel moves as a whole at each boot. False if the table lacks the symbol to measure by. */
static bool find_shift(const struct pd_symbols *symbols, const struct pd_symtab *table,
		       const struct pd_file *kernel, uint64_t *shift)
{
	*shift = 0;
	if (!has_anchor(kernel))
		return true;
	if (!pd_symtab_address_of(table, pd_name_text(symbols->names, kernel->anchor).bytes, shift))
		return false;
	*shift -= kernel->anchor_address;
	return true;
}

static bool use_table(struct pd_image *image, struct pd_symtab *table, const struct pd_file *kernel)
{
	if (!table->symbols.count) {
		pd_image_judge(image, PD_NOT_FOUND, "its symbol table is empty; " NAME_THE_KERNEL);
		return false;
	}
	if (!find_shift(image->symbols, table, kernel, &image->shift)) {
		pd_image_judge(
			image, PD_MISMATCHED,
			"its symbol table lacks %s, which shows where it was loaded; " NAME_THE_KERNEL,
			pd_name_field(image->symbols->names, kernel->anchor).bytes);
		return false;
	}
	image->table = table;
	pd_image_judge(image, PD_CHECKED, "no symbol covers those addresses");
	return true;
}

static bool use_kallsyms(struct pd_image *image, struct pd_kallsyms *kallsyms,
			 const struct pd_file *kernel)
{
	return kallsyms && use_table(image, &kallsyms->kernel, kernel);
}

static bool use_vmlinux(struct pd_image *image, struct pd_elf_build *build,
			const struct pd_file *kernel)
{
	bool is_used = build && build->files.symbols &&
		       use_table(image, pd_elf_build_symbols(build), kernel);

	image->build = is_used ? build : NULL;
	return is_used;
}

static bool use_given_vmlinux(struct pd_image *image, const struct pd_file *kernel)
{
	struct pd_symbols *symbols = image->symbols;
	struct pd_elf_build *build = symbols->given_vmlinux;

	if (build && kernel->build_id.length &&
	    !pd_build_id_equal(&kernel->build_id, &build->files.build_id)) {
		pd_say(symbols->diag, PD_WARNING,
		       "%s: not used, as the recorded kernel is build %s",
		       symbols->finder->options.vmlinux, pd_build_id_hex(&kernel->build_id).text);
		return false;
	}
	return use_vmlinux(image, build, kernel);
}

static bool use_found_vmlinux(struct pd_image *image, const struct pd_file *kernel,
			      const struct pd_origin *origin)
{
	struct pd_image found = *image;

	pd_open_elf_image(&found, &(struct pd_mapping){ .file = kernel }, origin, PD_NO_TIME);
	return use_vmlinux(image, found.build, kernel);
}

/* A stored copy reads many times faster, but only an anchor can tell how far it is out. */
static bool use_running_kernel(struct pd_image *image, const struct pd_file *kernel,
			       struct pd_diag *why)
{
	struct pd_symbols *symbols = image->symbols;
	struct pd_build_id running = pd_build_id_of_running_kernel();

	if (has_anchor(kernel) &&
	    use_kallsyms(image, stored_table(symbols, &running, why), kernel) &&
	    (kernel->build_id.length || !image->shift))
		return true;
	return use_kallsyms(image, table_at(symbols, LIVE_TABLE, why), kernel) || image->table;
}

static void explain_absence(struct pd_image *image, const struct pd_file *kernel,
			    const struct pd_diag *why)
{
	if (why->failed)
		pd_image_judge(image, PD_NOT_FOUND, "%s", why->failure);
	else if (kernel->build_id.length)
		pd_image_judge(
			image, PD_NOT_FOUND,
			"no symbols of kernel build %s were found; add them with pd-archive, "
			"or " NAME_THE_KERNEL,
			pd_build_id_hex(&kernel->build_id).text);
	else
		pd_image_judge(
			image, PD_NOT_FOUND,
			"it has no build-id and may not be the running kernel; " NAME_THE_KERNEL);
}

static void find_kernel(struct pd_image *image, const struct pd_file *kernel,
			const struct pd_origin *origin)
{
	struct pd_symbols *symbols = image->symbols;
	struct pd_diag why = { 0 };

	if (!use_found_vmlinux(image, kernel, origin) &&
	    !(pd_this_host_runs_kernel(&symbols->host, origin) &&
	      use_running_kernel(image, kernel, &why)) &&
	    !use_kallsyms(image, stored_table(symbols, &kernel->build_id, &why), kernel)) {
		if (image->trust == PD_NOT_FOUND)
			explain_absence(image, kernel, &why);
	} else if (!has_anchor(kernel)) {
		pd_image_judge(image, PD_UNCHECKED,
			       "the recording does not say where it was loaded, which differs "
			       "from boot to boot; give the symbol table of that boot with "
			       "--kallsyms");
	} else if (!kernel->build_id.length && image->shift) {
		pd_image_judge(image, PD_UNCHECKED,
			       "it has no build-id and this host has restarted since; to trust "
			       "it, use --kallsyms " LIVE_TABLE);
	}
}

void pd_open_kernel_image(struct pd_image *image, const struct pd_file *file,
			  const struct pd_origin *origin)
{
	struct pd_symbols *symbols = image->symbols;
	struct pd_diag why = { 0 };

	if (symbols->given_kallsyms)
		use_kallsyms(image, symbols->given_kallsyms, file);
	else if (pd_build_id_is_gone(&file->build_id))
		pd_image_judge(image, PD_MISMATCHED,
			       "the recording does not show which build ran; give its symbols with "
			       "--kallsyms");
	else if (!use_given_vmlinux(image, file) &&
		 !use_kallsyms(image, table_at(symbols, origin->kallsyms, &why), file))
		find_kernel(image, file, origin);
}

bool pd_running_kernel_has(struct pd_symbols *symbols, pd_name anchor, uint64_t address)
{
	const struct pd_kallsyms *live = table_at(symbols, LIVE_TABLE, &(struct pd_diag){ 0 });
	const struct pd_file kernel = { .anchor = anchor, .anchor_address = address };
	uint64_t shift;

	return live && has_anchor(&kernel) && find_shift(symbols, &live->kernel, &kernel, &shift) &&
	       !shift;
}

bool pd_module_table_fits(const struct pd_symtab *table, const struct pd_mapping *mapping)
{
	return table->symbols.items[0].start - mapping->start < MODULE_ALIGNMENT;
}

static struct pd_text module_name(const struct pd_symbols *symbols, const struct pd_file *file)
{
	return pd_name_text(symbols->names, pd_dso_of(symbols->names, file->path));
}

/* Modules move apart from the kernel, so only a table of the recorded boot has them right. */
static bool use_module_lines(struct pd_image *image, const struct pd_kallsyms *kallsyms,
			     const struct pd_mapping *mapping, const struct pd_origin *origin)
{
	struct pd_symtab *table =
		kallsyms ? pd_kallsyms_module(kallsyms, module_name(image->symbols, mapping->file))
			 : NULL;
	uint64_t shift;

	if (!table)
		return false;
	if (!find_shift(image->symbols, &kallsyms->kernel, origin->kernel, &shift) || shift ||
	    !pd_module_table_fits(table, mapping)) {
		if (!image->build)
			pd_image_judge(image, PD_MISMATCHED,
				       "kallsyms has it at a different address than the recording "
				       "does; add the .ko file with pd-archive, or give the symbol "
				       "table of that boot with --kallsyms");
		return false;
	}
	image->table = table;
	image->build = NULL;
	pd_image_judge(image, PD_CHECKED, "no symbol covers those addresses");
	return true;
}

/* A table says nothing of the builds of its modules, but the running kernel does. */
static void use_table_of_boot(struct pd_image *image, const struct pd_mapping *mapping,
			      const struct pd_origin *origin)
{
	struct pd_symbols *symbols = image->symbols;
	const struct pd_build_id *recorded = &mapping->file->build_id;
	struct pd_text name = module_name(symbols, mapping->file);
	struct pd_diag why = { 0 };

	if (name.length < sizeof("[]"))
		return;

	struct pd_build_id loaded =
		pd_build_id_of_running_module((struct pd_text){ name.bytes + 1, name.length - 2 });
	bool is_loaded = pd_build_id_equal(&loaded, recorded);
	bool is_replaced = !is_loaded && loaded.length && recorded->length;
	bool is_live =
		!is_replaced && pd_this_host_runs_kernel(&symbols->host, origin) &&
		use_module_lines(image, table_at(symbols, LIVE_TABLE, &why), mapping, origin);

	if (is_live && is_loaded)
		return;
	if (is_live ||
	    (origin->kernel &&
	     use_module_lines(image, stored_table(symbols, &origin->kernel->build_id, &why),
			      mapping, origin)))
		pd_image_judge(
			image, PD_UNCHECKED,
			"its symbols come from a kallsyms table that cannot show which build "
			"was loaded; add the .ko file with pd-archive, or trust the table with "
			"--kallsyms");
}

void pd_open_module_image(struct pd_image *image, const struct pd_mapping *mapping,
			  const struct pd_origin *origin)
{
	struct pd_symbols *symbols = image->symbols;
	struct pd_diag why = { 0 };

	pd_open_elf_image(image, mapping, origin, PD_NO_TIME);
	if (pd_build_id_is_gone(&mapping->file->build_id) ||
	    (image->build && image->trust == PD_CHECKED &&
	     pd_elf_build_symbols(image->build)->symbols.count))
		return;
	if (!use_module_lines(image, symbols->given_kallsyms, mapping, origin) &&
	    !use_module_lines(image, table_at(symbols, origin->kallsyms, &why), mapping, origin))
		use_table_of_boot(image, mapping, origin);
}
