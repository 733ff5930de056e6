#include "store/fingerprint.h"

#include "store/elf_section.h"

#include <endian.h>
#include <zlib.h>

enum {
	INDEX_END_SIZE = 16 << 10,
	LAST_SYMBOLS = 4096,
	LAST_FUNCTIONS = 64,
	NAME_PREFIX = 128,
	SHORT_BITS = 12,
	SHORT_MASK = (1 << SHORT_BITS) - 1,
};

static uint32_t hash_text(uint32_t hash, struct pd_text text)
{
	return text.length ? crc32_z(hash, (const Bytef *)text.bytes, text.length) : hash;
}

static uint32_t hash_number(uint32_t hash, uint64_t number)
{
	number = htole64(number);
	return hash_text(hash, (struct pd_text){ (const char *)&number, sizeof(number) });
}

/* Not by section, which libelf would read whole. */
static Elf_Data *read_part(Elf *elf, uint64_t offset, uint64_t size, Elf_Type type)
{
	return size && offset <= INT64_MAX ? elf_getdata_rawchunk(elf, (int64_t)offset, size, type)
					   : NULL;
}

static struct pd_text read_bytes(Elf *elf, uint64_t offset, uint64_t size)
{
	const Elf_Data *data = read_part(elf, offset, size, ELF_T_BYTE);

	return data ? (struct pd_text){ data->d_buf, data->d_size } : PD_TEXT("");
}

/* A debug file may keep the segments' headers, but not what they point to. */
static bool is_debug_file(Elf *elf)
{
	GElf_Shdr header;
	bool has_placeholder = false;

	for (Elf_Scn *scn = NULL; (scn = elf_nextscn(elf, scn)) && gelf_getshdr(scn, &header);) {
		if (!(header.sh_flags & SHF_ALLOC) || header.sh_type == SHT_NOTE)
			continue;
		if (header.sh_type != SHT_NOBITS)
			return false;
		has_placeholder = true;
	}
	return has_placeholder;
}

static uint32_t hash_ends(Elf *elf, const GElf_Phdr *segment)
{
	uint64_t size = PD_MIN(segment->p_filesz, (uint64_t)INDEX_END_SIZE);

	return hash_text(hash_text(0, read_bytes(elf, segment->p_offset, size)),
			 read_bytes(elf, segment->p_offset + segment->p_filesz - size, size));
}

static void hash_segments(Elf *elf, struct pd_fingerprint *fingerprint)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		if (segment.p_type == PT_GNU_EH_FRAME)
			fingerprint->functions = hash_ends(elf, &segment);
		if (segment.p_type != PT_LOAD || !(segment.p_flags & PF_X))
			continue;
		fingerprint->layout = hash_number(fingerprint->layout, segment.p_offset);
		fingerprint->layout = hash_number(fingerprint->layout, segment.p_vaddr);
		fingerprint->layout = hash_number(fingerprint->layout, segment.p_filesz);
	}
}

/* The end of a .symtab, which is walked backwards. */
struct functions {
	Elf *elf;
	GElf_Shdr strings;
	Elf_Data *symbols;
	uint64_t total, left;
};

static struct functions last_functions(Elf *elf, uint64_t most_symbols)
{
	struct functions list = { .elf = elf };
	size_t size = gelf_fsize(elf, ELF_T_SYM, 1, EV_CURRENT);
	GElf_Shdr table;

	for (Elf_Scn *scn = NULL; (scn = elf_nextscn(elf, scn)) && gelf_getshdr(scn, &table);) {
		if (table.sh_type != SHT_SYMTAB ||
		    !gelf_getshdr(elf_getscn(elf, table.sh_link), &list.strings) ||
		    (table.sh_flags | list.strings.sh_flags) & SHF_COMPRESSED)
			continue;
		list.total = table.sh_size / size;
		list.left = PD_MIN(list.total, most_symbols);
		list.symbols = read_part(elf, table.sh_offset + (list.total - list.left) * size,
					 list.left * size, ELF_T_SYM);
		break;
	}
	return list;
}

static bool next_function(struct functions *list, GElf_Sym *symbol)
{
	while (list->left && gelf_getsym(list->symbols, (int)--list->left, symbol))
		if (GELF_ST_TYPE(symbol->st_info) == STT_FUNC && symbol->st_shndx != SHN_UNDEF &&
		    symbol->st_name < list->strings.sh_size)
			return true;
	return false;
}

static uint32_t hash_function(const struct functions *list, const GElf_Sym *symbol)
{
	struct pd_text name =
		read_bytes(list->elf, list->strings.sh_offset + symbol->st_name,
			   PD_MIN(list->strings.sh_size - symbol->st_name, (uint64_t)NAME_PREFIX));

	return hash_text(hash_number(0, symbol->st_value), pd_text_within(name.bytes, name.length));
}

static uint32_t hash_symbols(Elf *elf)
{
	struct functions list = last_functions(elf, LAST_SYMBOLS);
	GElf_Sym symbol;
	uint32_t sum = 0;

	for (int i = 0; i < LAST_FUNCTIONS && next_function(&list, &symbol); i++)
		sum += hash_function(&list, &symbol);
	return sum;
}

struct pd_fingerprint pd_fingerprint_of(Elf *elf)
{
	struct pd_fingerprint fingerprint = { 0 };
	GElf_Ehdr header;
	GElf_Shdr text;

	if (!gelf_getehdr(elf, &header) || header.e_type == ET_REL)
		return fingerprint;
	if (!is_debug_file(elf))
		hash_segments(elf, &fingerprint);
	if (gelf_getshdr(pd_section_next_named(elf, NULL, "text"), &text))
		fingerprint.text = hash_number(hash_number(0, text.sh_addr), text.sh_size);
	fingerprint.symbols = hash_symbols(elf);
	return fingerprint;
}

static uint32_t shorten(uint32_t hash)
{
	return hash ? 1 + hash % SHORT_MASK : 0;
}

uint32_t pd_fingerprint_shorten(struct pd_fingerprint fingerprint)
{
	return fingerprint.layout ? shorten(fingerprint.layout ^ fingerprint.functions) |
					    shorten(fingerprint.symbols) << SHORT_BITS
				  : 0;
}

bool pd_short_fingerprints_clash(uint32_t a, uint32_t b)
{
	return pd_hashes_clash(a & SHORT_MASK, b & SHORT_MASK) ||
	       pd_hashes_clash(a >> SHORT_BITS, b >> SHORT_BITS);
}

bool pd_short_fingerprint_rules_out(uint32_t recorded, struct pd_fingerprint debug)
{
	return pd_hashes_clash(recorded >> SHORT_BITS, shorten(debug.symbols));
}

static bool holds_function(struct functions list, uint64_t address, uint32_t hash)
{
	GElf_Sym symbol;

	while (next_function(&list, &symbol))
		if (symbol.st_value == address && hash_function(&list, &symbol) == hash)
			return true;
	return false;
}

bool pd_symbols_agree(Elf *a, Elf *b)
{
	struct functions few = last_functions(a, INT32_MAX), all = last_functions(b, INT32_MAX);
	GElf_Sym symbol;

	if (few.total > all.total)
		return pd_symbols_agree(b, a);
	for (int i = 0; i < LAST_FUNCTIONS && next_function(&few, &symbol); i++)
		if (!holds_function(all, symbol.st_value, hash_function(&few, &symbol)))
			return false;
	return true;
}
