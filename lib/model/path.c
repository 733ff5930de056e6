#include "model/path.h"

#include "base/buf.h"

#include <inttypes.h>

#define JIT_PREFIX "/tmp/perf-"
#define JIT_SUFFIX ".map"

bool pd_path_is_anonymous(struct pd_text path)
{
	static const char prefixes[][16] = { "//anon", "/dev/zero", "/anon_hugepage", "/SYSV",
					     "[stack", "[heap]",    "[anon:" };

	if (path.length < 2)
		return false;
#pragma GCC unroll 8
	for (size_t i = 0; i < PD_COUNT(prefixes); i++)
		if (path.bytes[1] == prefixes[i][1] &&
		    pd_text_starts(path, pd_text_of(prefixes[i])))
			return true;
	return false;
}

pd_name pd_jit_path(struct pd_names *names, int32_t pid)
{
	PD_AUTO_FREE char *path = pd_format(JIT_PREFIX "%" PRId32 JIT_SUFFIX, pid);

	return pd_intern_passing(names, pd_text_of(path));
}

bool pd_path_is_jit(struct pd_text path, int32_t *pid)
{
	uint64_t number;

	if (!pd_take_prefix(&path, PD_TEXT(JIT_PREFIX)) || !pd_text_ends(path, PD_TEXT(JIT_SUFFIX)))
		return false;
	path.length -= strlen(JIT_SUFFIX);
	if (!pd_parse_decimal(path, &number) || number > INT32_MAX)
		return false;
	*pid = (int32_t)number;
	return true;
}

static struct pd_text base_name(struct pd_text path)
{
	const char *slash = path.length ? memrchr(path.bytes, '/', path.length - 1) : NULL;

	return slash ? pd_text_after(path, slash + 1 - path.bytes) : path;
}

bool pd_path_is_jitdump(struct pd_text path)
{
	return pd_text_ends(path, PD_TEXT(".dump")) &&
	       pd_text_starts(base_name(path), PD_TEXT("jit-"));
}

bool pd_path_is_injected(struct pd_text path)
{
	return pd_text_ends(path, PD_TEXT(".so")) &&
	       pd_text_starts(base_name(path), PD_TEXT("jitted-"));
}

bool pd_path_is_kernel(struct pd_text path)
{
	struct pd_text base = base_name(path);

	return pd_text_starts(path, PD_TEXT("[kernel.kallsyms")) || pd_text_is(base, "vmlinux") ||
	       pd_text_starts(base, PD_TEXT("vmlinux-")) ||
	       pd_text_starts(base, PD_TEXT("vmlinux."));
}

/* Cuts ".ko", and a compression suffix after it, off a module's file name. */
static bool take_module_suffix(struct pd_text *name)
{
	static const char suffixes[][8] = { ".ko", ".ko.gz", ".ko.xz", ".ko.zst" };

	for (size_t i = 0; i < PD_COUNT(suffixes); i++) {
		if (pd_text_ends(*name, pd_text_of(suffixes[i]))) {
			name->length -= strlen(suffixes[i]);
			return true;
		}
	}
	return false;
}

/* Modules have names in brackets, but so have these. */
static bool is_in_brackets_but_no_module(struct pd_text path)
{
	static const char prefixes[][16] = { "[unknown]", "[vdso",     "[vvar",    "[vsyscall]",
					     "[vectors]", "[sigpage]", "[uprobes", "[anon_shmem:",
					     "[anon]",    "[aio]",     PD_JIT_DSO };

	for (size_t i = 0; i < PD_COUNT(prefixes); i++)
		if (pd_text_starts(path, pd_text_of(prefixes[i])))
			return true;
	return pd_path_is_anonymous(path);
}

bool pd_path_is_in_kernel(struct pd_text path)
{
	return pd_path_is_kernel(path) || take_module_suffix(&path) ||
	       (pd_text_starts(path, PD_TEXT("[")) && !is_in_brackets_but_no_module(path));
}

bool pd_path_is_kernel_code(struct pd_text path)
{
	return pd_text_starts(path, PD_TEXT("/")) || pd_text_starts(path, PD_TEXT("[")) ||
	       pd_text_is(path, PD_ENTRY_TRAMPOLINE);
}

pd_name pd_dso_of(struct pd_names *names, pd_name path)
{
	return pd_name_keep(names, pd_passing_dso_of(names, path));
}

pd_name pd_passing_dso_of(struct pd_names *names, pd_name path)
{
	PD_LOCAL(pd_buf) dso = { 0 };
	struct pd_text text = pd_name_text(names, path), base = base_name(text);
	int32_t pid;

	if (pd_path_is_jit(text, &pid)) {
		pd_putf(&dso, PD_JIT_DSO " tid %" PRId32, pid);
	} else if (take_module_suffix(&base)) {
		pd_put_char(&dso, '[');
		for (size_t i = 0; i < base.length; i++)
			pd_put_char(&dso, base.bytes[i] == '-' ? '_' : base.bytes[i]);
		pd_put_char(&dso, ']');
	} else {
		pd_put_text(&dso, base);
	}
	return pd_intern_passing(names, pd_buf_text(&dso));
}
