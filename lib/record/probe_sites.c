#include "record/probe_sites.h"

#include "debuginfo/files/find.h"
#include "debuginfo/symbols/demangle.h"
#include "debuginfo/symbols/elf_symbols.h"
#include "store/elf_section.h"

#include <errno.h>

enum {
	NOTE_USDT = 3,
};

struct search {
	struct pd_probe *probe;
	const struct pd_elf_file *binary;
	struct pd_text sought;
	const char *label;
	struct pd_diag *diag;
};

static bool refuse(const struct search *search, const char *why)
{
	return pd_fail_usage(search->diag, "%s: %s", search->label, why);
}

/* 0 unless the file has those bytes, in a section with this flag. */
static uint64_t offset_of(const struct pd_elf_file *binary, uint64_t address, uint64_t flag)
{
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = pd_elf_next_section(binary, section, &header));)
		if (header.sh_flags & flag && header.sh_type != SHT_NOBITS &&
		    address - header.sh_addr < header.sh_size)
			return header.sh_offset + (address - header.sh_addr);
	return 0;
}

/* Without its version, and the suffixes of those copies that are called in the function's place. */
static struct pd_text plain_name(const char *name)
{
	static const char copies[][12] = { ".constprop.", ".isra.", ".lto_priv.", ".llvm." };
	struct pd_text plain = { name, strcspn(name, "@") };

	for (size_t i = 0; i < PD_COUNT(copies); i++) {
		const char *suffix = strstr(name, copies[i]);

		if (suffix)
			plain.length = PD_MIN(plain.length, (size_t)(suffix - name));
	}
	return plain;
}

/* It is jumped to, so no return address is on top of the stack. */
static bool is_cold_part(const char *name)
{
	return strstr(name, ".cold.") || pd_text_ends(pd_text_of(name), PD_TEXT(".cold"));
}

static bool is_called(const char *name, struct pd_text sought, struct pd_buf *scratch)
{
	if (pd_text_is(sought, name))
		return true;
	if (is_cold_part(name) || strstr(name, ".part."))
		return false;
	PD_AUTO_FREE char *plain = pd_format("%.*s", PD_TEXT_ARGS(plain_name(name)));

	scratch->length = 0;
	pd_put_demangled(scratch, plain);
	return pd_text_is(sought, plain) || pd_text_equal(sought, pd_buf_text(scratch));
}

/* The kernel replaces the return address, and gives the real one back only once. */
static bool survives_return_probe(const char *name)
{
	return !is_cold_part(name) &&
	       !pd_text_is_among(plain_name(name + strspn(name, "_")),
				 PD_TEXT("start,setjmp,sigsetjmp,vfork,getcontext,swapcontext,"
					 "restore_rt,dl_runtime_resolve"));
}

static bool add_functions(const struct search *search, const struct pd_symtab *table)
{
	PD_LOCAL(pd_buf) scratch = { 0 };
	bool is_return = search->probe->kind == PD_PROBE_RETURN;

	PD_EACH (symbol, table->symbols) {
		const char *name =
			symbol->text == PD_NAMELESS ? "" : table->strings.bytes + symbol->text;

		if (!is_called(name, search->sought, &scratch))
			continue;
		uint64_t offset = offset_of(search->binary, symbol->start, SHF_EXECINSTR);

		if (symbol->is_indirect)
			return refuse(
				search,
				"that is an IFUNC, which only chooses a function as the program "
				"starts; probe the chosen one, which a profile shows");
		if (is_return && strcmp(name, "start") != 0 && !survives_return_probe(name))
			return refuse(search,
				      "it does not return exactly once to its caller, so a return "
				      "probe would crash the program; use uprobe");
		if (offset)
			PD_PUSH(search->probe->sites, (struct pd_probe_site){ offset, 0 });
		search->probe->may_throw |= !strncmp(name, "_Z", 2) || !strncmp(name, "_R", 2);
	}
	return true;
}

/* Takes over the file. */
static bool find_function(const struct search *search, struct pd_elf_file *binary)
{
	PD_LOCAL(pd_found) found = { 0 };
	PD_LOCAL(pd_symtab) table = { 0 };
	PD_AUTO(pd_finder) finder = NULL;
	PD_AUTO(pd_elf_file) mini = pd_elf_file_mini_symtab(binary);

	pd_found_adopt(&found, binary);
	pd_add_go_functions(&table, binary);
	if (table.symbols.count && search->probe->kind == PD_PROBE_RETURN)
		return refuse(search, "return probes crash Go programs, which move their stacks; "
				      "use uprobe");
	if (!pd_finder_new(&finder, &(struct pd_symbol_options){ 0 }, search->diag))
		return false;
	if (!binary->symtab)
		pd_find(finder,
			&(struct pd_wanted){ .build_id = binary->build_id,
					     .path = binary->path,
					     .is_user = true },
			&found);
	pd_add_elf_symbols(&table, binary);
	if (found.symbols && found.symbols != binary)
		pd_add_elf_symbols(&table, found.symbols);
	if (mini)
		pd_add_elf_symbols(&table, mini);
	if (!add_functions(search, &table))
		return false;
	if (search->probe->sites.count)
		return true;
	if (memchr(search->sought.bytes, '@', search->sought.length))
		return refuse(search,
			      "no such function; without @VERSION, all versions are probed");
	return refuse(search, found.symbols
				      ? "no such function; it may be inlined, or in a library"
				      : "no such function; the file is stripped, and no debug "
					"file was found");
}

static uint64_t take_address(struct pd_cursor *cursor, const struct search *search)
{
	return search->probe->word_size == 8 ? pd_take_u64(cursor) : pd_take_u32(cursor);
}

/* A note has three addresses: the probe's, that of .stapsdt.base when linked, its semaphore's. */
static bool add_marker(const struct search *search, struct pd_cursor note, uint64_t base)
{
	const struct pd_elf_file *binary = search->binary;
	uint64_t address = take_address(&note, search), linked_base = take_address(&note, search);
	uint64_t semaphore = take_address(&note, search), moved = base ? base - linked_base : 0;
	struct pd_text provider = pd_take_string(&note), name = pd_take_string(&note);
	struct pd_text rest = search->sought;

	if (note.overrun || !pd_take_prefix(&rest, provider) ||
	    !pd_take_prefix(&rest, PD_TEXT(":")) || !pd_text_equal(rest, name))
		return true;
	struct pd_probe_site site = {
		offset_of(binary, address + moved, SHF_EXECINSTR),
		semaphore ? offset_of(binary, semaphore + moved, SHF_WRITE) : 0,
	};

	if (semaphore && (!site.semaphore || site.semaphore > UINT32_MAX))
		return refuse(search, "its semaphore is not where the kernel can set it");
	if (site.offset) /* else the linker dropped its function */
		PD_PUSH(search->probe->sites, site);
	return true;
}

static bool find_markers(const struct search *search)
{
	GElf_Shdr header;
	uint64_t base = pd_elf_section_named(search->binary, ".stapsdt.base", &header).length
				? header.sh_addr
				: 0;
	struct pd_cursor notes =
		pd_elf_cursor(search->binary->elf,
			      pd_elf_section_named(search->binary, ".note.stapsdt", &header));

	if (!notes.left)
		return refuse(search, "the file has no USDT probes");
	while (notes.left) {
		uint32_t name_size = pd_take_u32(&notes), size = pd_take_u32(&notes);
		uint32_t type = pd_take_u32(&notes);

		pd_take(&notes, (uint64_t)name_size + (-name_size & 3));
		struct pd_cursor note = pd_cursor_over(pd_take(&notes, size), notes.swap);

		pd_take(&notes, -size & 3);
		if (type == NOTE_USDT && !add_marker(search, note, base))
			return false;
	}
	return search->probe->sites.count ||
	       refuse(search, "no such probe; readelf -n lists those of the file");
}

static int compare_sites(const void *a, const void *b)
{
	return PD_ORDER(((const struct pd_probe_site *)a)->offset,
			((const struct pd_probe_site *)b)->offset);
}

/* Aliases, and a symbol that is in two tables, would count each hit twice. */
static void drop_repeats(struct pd_probe *probe)
{
	size_t kept = 0;

	PD_SORT(probe->sites, compare_sites);
	PD_EACH (site, probe->sites)
		if (!kept || site->offset != probe->sites.items[kept - 1].offset)
			probe->sites.items[kept++] = *site;
	probe->sites.count = kept;
}

bool pd_find_probe_sites(struct pd_probe *probe, struct pd_text sought, const char *label,
			 struct pd_diag *diag)
{
	PD_AUTO(pd_elf_file) binary = pd_elf_file_open(probe->path);
	struct search search = { probe, binary, sought, label, diag };

	if (!binary)
		return refuse(&search, errno == ENOEXEC ? "not an ELF file" : strerror(errno));
	if (!binary->has_code || !binary->has_layout || binary->header.e_type == ET_REL)
		return refuse(&search, "not a program or a shared library");
	probe->word_size = gelf_getclass(binary->elf) == ELFCLASS64 ? 8 : 4;
	if (!(probe->kind == PD_PROBE_USDT ? find_markers(&search)
					   : find_function(&search, PD_MOVE(binary))))
		return false;
	drop_repeats(probe);
	return true;
}
