#include "debuginfo/symbols/jit_advice.h"

#define NODE "start node with --perf-basic-prof or --perf-prof"
#define PYTHON "start python with -X perf or -X perf_jit"
#define RUBY "start ruby with --yjit-perf"
#define PHP "start php with -d opcache.jit_debug=16"
#define LUAJIT "build LuaJIT with -DLUAJIT_USE_PERFTOOLS"

/* By how a file's name starts. Those that are mostly embedded in others come last. */
static const struct {
	char file[16], advice[160];
} runtimes[] = {
	{ "libjvm.so",
	  "start java with -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit, or run "
	  "jcmd PID Compiler.perfmap before the recording ends" },
	{ "libcoreclr.so", "set DOTNET_PerfMapEnabled=1" },
	{ "libmonosgen", "start mono with --jitmap" },
	{ "mono-sgen", "start mono with --jitmap" },
	{ "libnode.so", NODE },
	{ "node", NODE },
	{ "deno", "start deno with --v8-flags=--perf-basic-prof" },
	{ "chrom", "start it with --no-sandbox --js-flags=--perf-basic-prof" },
	{ "beam.", "start erl with +JPperf true" },
	{ "libjulia", "set ENABLE_JITPROFILING=1" },
	{ "wasmtime", "start wasmtime with --profile=perfmap" },
	{ "postgres", "set jit_profiling_support" },
	{ "qemu-", "start qemu with -perfmap" },
	{ "libruby", RUBY },
	{ "ruby", RUBY },
	{ "libphp", PHP },
	{ "php", PHP },
	{ "libluajit", LUAJIT },
	{ "luajit", LUAJIT },
	{ "libpython", PYTHON },
	{ "python", PYTHON },
};

const char *pd_jit_advice(const struct pd_space *space, const struct pd_names *names)
{
	size_t best = PD_COUNT(runtimes);

	for (const struct pd_mapping *at = NULL; (at = pd_space_next(space, at));) {
		const char *name = basename(pd_name_text(names, at->file->path).bytes);

		for (size_t i = 0; at->file->kind == PD_FILE_USER && i < best; i++)
			if (!strncmp(name, runtimes[i].file, strlen(runtimes[i].file)))
				best = i;
	}
	return best < PD_COUNT(runtimes) ? runtimes[best].advice : NULL;
}
