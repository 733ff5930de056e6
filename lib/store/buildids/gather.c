#include "store/buildids/gather.h"

#include "base/file.h"
#include "model/path.h"
#include "store/content_id.h"
#include "store/entry_names.h"
#include "store/jit.h"

void pd_gathering_release(struct pd_gathering *gathering)
{
	pd_found_release(&gathering->found);
	for (size_t i = 0; i < PD_COUNT(gathering->stamped); i++)
		pd_elf_file_cleanup(&gathering->stamped[i]);
	pd_buf_release(&gathering->kallsyms);
	pd_buf_release(&gathering->perf_map);
	pd_buf_release(&gathering->jitdump);
	free(gathering->lack);
}

static void note_lack(struct pd_gathering *gathering, char *lack)
{
	if (gathering->lack)
		free(lack);
	else
		gathering->lack = lack;
}

static bool add_piece(struct pd_gathering *gathering, struct pd_piece piece, const char *origin)
{
	struct pd_appraisal appraisal =
		pd_member_appraise_bytes(piece.bytes, piece.key.member, &piece.key.id);

	if (appraisal.fault) {
		note_lack(gathering, pd_format("%s %s", origin, appraisal.fault));
		return false;
	}
	gathering->pieces[gathering->count++] = piece;
	return true;
}

/* The file itself if it cannot be stamped, and is then refused for having no id. */
static const struct pd_elf_file *
stamped(struct pd_gathering *gathering, const struct pd_elf_file *elf, const struct pd_build_id *id)
{
	struct pd_elf_file **copy = &gathering->stamped[!!gathering->stamped[0]];
	PD_LOCAL(pd_id_stamp) stamp = { 0 };
	PD_LOCAL(pd_buf) bytes = { 0 };

	if (!pd_id_stamp_make(&stamp, elf->elf, elf->bytes.length, id))
		return elf;
	pd_put_text(&bytes, pd_buf_text(&stamp.header));
	pd_put_text(&bytes, pd_text_after(elf->bytes, stamp.header.length));
	pd_put_text(&bytes, pd_buf_text(&stamp.tail));
	return (*copy = pd_elf_file_of(pd_buf_text(&bytes))) ?: elf;
}

static void add_elf(struct pd_gathering *gathering, struct pd_store_key key, enum pd_member member,
		    const struct pd_elf_file *elf)
{
	key.member = member;
	key.is_private = elf->path && !(elf->status.st_mode & S_IROTH);

	const char *origin = elf->path ?: "the file";

	if (!elf->build_id.length && pd_is_content_id(&key.id))
		elf = stamped(gathering, elf, &key.id);
	add_piece(gathering, (struct pd_piece){ key, elf->bytes, elf }, origin);
}

static bool add_kallsyms(const struct pd_finder *finder, const struct pd_build_id *id,
			 const char *vouched, struct pd_gathering *gathering)
{
	PD_AUTO_FREE char *path = vouched ? pd_format("%s", vouched) : pd_find_kallsyms(finder, id);
	struct pd_store_key key = { *id, PD_TEXT(PD_KERNEL_PATH), PD_MEMBER_KALLSYMS, true };

	if (!path)
		return false;
	if (pd_read_file(path, &gathering->kallsyms))
		return add_piece(gathering,
				 (struct pd_piece){ key, pd_buf_text(&gathering->kallsyms), NULL },
				 path);
	note_lack(gathering, pd_format("%s cannot be read: %m", path));
	return false;
}

static void add_kept(const struct pd_finder *finder, struct pd_store_key key, enum pd_member member,
		     struct pd_buf *bytes, struct pd_gathering *gathering)
{
	PD_AUTO_FREE char *path = pd_store_path(finder->store, &key.id, member);

	key.member = member;
	if (path && pd_read_file(path, bytes))
		add_piece(gathering, (struct pd_piece){ key, pd_buf_text(bytes), NULL }, path);
	else if (path)
		note_lack(gathering, pd_format("%s cannot be read: %m", path));
}

/* Only the recorder could tell that a map was that process's, so only its copies will do. */
static void gather_jit(const struct pd_finder *finder, struct pd_store_key key,
		       struct pd_gathering *gathering)
{
	add_kept(finder, key, PD_MEMBER_PERF_MAP, &gathering->perf_map, gathering);
	add_kept(finder, key, PD_MEMBER_JITDUMP, &gathering->jitdump, gathering);
	if (!gathering->count)
		note_lack(gathering, pd_format("the build-id directory lacks the perf map that "
					       "pd-record kept"));
}

static uint64_t symtab_size(const struct pd_elf_file *elf)
{
	GElf_Shdr header;

	return elf && gelf_getshdr(elf->symtab, &header) ? header.sh_size : 0;
}

/* The fullest copy. The finder takes a split debug file for the code if that is all there is. */
static const struct pd_elf_file *file_that_ran(const struct pd_found *found)
{
	const struct pd_elf_file *code = found->code;

	if (found->debug && found->debug->has_code &&
	    symtab_size(found->debug) == symtab_size(found->symbols))
		return found->debug;
	if (found->symbols &&
	    (found->symbols->has_code || (!code && found->symbols->header.e_type == ET_REL)))
		return found->symbols;
	if (code && (code->has_code || code->has_eh_frame || code->dynsym || !code->has_dwarf))
		return code;
	return NULL;
}

/* An entry has room for one beside the file that ran, and names come before DWARF. */
static const struct pd_elf_file *debug_file(const struct pd_found *found, bool with_dwarf)
{
	const struct pd_elf_file *ran = file_that_ran(found), *debug = found->debug;
	bool lacks_names = symtab_size(ran) < symtab_size(found->symbols);

	if (with_dwarf && debug && debug != ran && (debug->symtab || !lacks_names))
		return debug;
	return lacks_names ? found->symbols : NULL;
}

static char *explain_absence(const struct pd_found *found)
{
	if (pd_found_any(found))
		return pd_format("only its debug file was found");
	if (found->open_error)
		return pd_format("it cannot be read: %s", strerror(found->open_error));
	if (found->saw_twin)
		return pd_format("the local file has its build-id, but is not the one that ran");
	return pd_format("%s, and the build-id directory lacks it",
			 found->saw_another_build ? "the local file is a different build"
						  : "it was not found");
}

static void add_supplement(struct pd_gathering *gathering, const struct pd_elf_file *supplement)
{
	add_elf(gathering,
		(struct pd_store_key){ .id = supplement->build_id, .path = PD_TEXT("[dwz]") },
		PD_MEMBER_DEBUG, supplement);
}

void pd_gather_split(const struct pd_elf_file *file, const struct pd_build_id *id,
		     struct pd_gathering *gathering)
{
	struct pd_store_key key = { *id, PD_TEXT("[split-dwarf]"), PD_MEMBER_DEBUG,
				    !(file->status.st_mode & S_IROTH) };
	const struct pd_elf_file *copy =
		file->build_id.length ? file : stamped(gathering, file, id);

	add_piece(gathering, (struct pd_piece){ key, copy->bytes, copy }, file->path);
}

bool pd_build_takes_vouched_table(const struct pd_build *build)
{
	return pd_text_starts(build->path, PD_TEXT(PD_KERNEL_PATH));
}

void pd_gather(const struct pd_finder *finder, const struct pd_build *build,
	       struct pd_gather_options options, struct pd_gathering *gathering)
{
	struct pd_found *found = &gathering->found;
	struct pd_store_key key = { .id = build->id, .path = build->path };

	if (pd_is_jit_id(&build->id))
		return gather_jit(finder, key, gathering);
	bool is_kernel = pd_path_is_kernel(build->path);
	bool has_table = (is_kernel || !build->path.length) &&
			 add_kallsyms(finder, &build->id,
				      pd_build_takes_vouched_table(build) ? options.kallsyms : NULL,
				      gathering);

	pd_find(finder,
		&(struct pd_wanted){ .build_id = build->id,
				     .path = build->path.bytes,
				     .sighting.fingerprint = build->fingerprint },
		found);
	if (options.with_dwarf)
		pd_find_dwarf(finder, found);

	const struct pd_elf_file *ran = file_that_ran(found);
	const struct pd_elf_file *debug = debug_file(found, options.with_dwarf);

	if (has_table)
		key.path = PD_TEXT(PD_KERNEL_PATH);
	else if (is_kernel && found->symbols)
		free(PD_MOVE(gathering->lack)); /* a vmlinux makes up for the table */
	else if (!ran)
		note_lack(gathering, explain_absence(found));
	if (ran)
		add_elf(gathering, key,
			pd_text_starts(key.path, PD_TEXT("[vdso")) ? PD_MEMBER_VDSO : PD_MEMBER_ELF,
			ran);
	if (debug)
		add_elf(gathering, key, PD_MEMBER_DEBUG, debug);
	if (found->supplement)
		add_supplement(gathering, found->supplement);
}

bool pd_keep_missing(struct pd_build_list *list, const struct pd_symbol_options *options,
		     struct pd_diag *diag)
{
	PD_AUTO(pd_finder) finder = NULL;
	size_t kept = 0;

	if (!pd_finder_new(&finder, options, diag))
		return false;
	PD_EACH (build, list->builds) {
		PD_LOCAL(pd_gathering) gathering = { 0 };

		pd_gather(finder, build,
			  (struct pd_gather_options){ .kallsyms = options->kallsyms }, &gathering);
		if (gathering.lack) {
			pd_say(diag, PD_DETAIL, "%s: %s", build->path.bytes, gathering.lack);
			list->builds.items[kept++] = *build;
		}
	}
	list->builds.count = kept;
	if (kept && list->has_copied_stacks)
		pd_say(diag, PD_WARNING,
		       "copied stacks cannot be unwound through a missing file, so more files "
		       "may be missing; run this again once these are added, or leave out -H");
	return true;
}
