#include "debuginfo/files/debuginfod.h"

#include <dlfcn.h>
#include <elfutils/debuginfod.h>
#include <errno.h>

#define CALL(debuginfod, function)                                                                 \
	((__typeof__(&(function)))dlsym((debuginfod)->library, #function))

struct pd_debuginfod {
	void *library;
	debuginfod_client *client;
	struct pd_diag *diag;
	bool has_warned;
};

bool pd_debuginfod_new(struct pd_debuginfod **made, struct pd_diag *diag)
{
	const char *urls = getenv(DEBUGINFOD_URLS_ENV_VAR);
	struct pd_debuginfod debuginfod = { .diag = diag };

	if (!urls || !*urls)
		return pd_fail_usage(diag,
				     "--debuginfod: no server is configured; set DEBUGINFOD_URLS");
	/* It stays loaded: the libraries behind it leave exit handlers. */
	debuginfod.library = dlopen(DEBUGINFOD_SONAME, RTLD_NOW | RTLD_NODELETE);
	if (!debuginfod.library)
		return pd_fail(diag, "--debuginfod: %s; install libdebuginfod", dlerror());
	debuginfod.client = CALL(&debuginfod, debuginfod_begin)();
	if (!debuginfod.client)
		return pd_fail(diag, "--debuginfod: cannot start the client");
	*made = PD_NEW(pd_debuginfod);
	**made = debuginfod;
	return true;
}

void pd_debuginfod_free(struct pd_debuginfod *debuginfod)
{
	CALL(debuginfod, debuginfod_end)(debuginfod->client);
	dlclose(debuginfod->library);
	free(debuginfod);
}

char *pd_debuginfod_fetch(struct pd_debuginfod *debuginfod, const struct pd_build_id *id,
			  enum pd_download what)
{
	char *path = NULL;
	PD_AUTO_CLOSE int fd =
		(what == PD_EXECUTABLE ? CALL(debuginfod, debuginfod_find_executable)
				       : CALL(debuginfod, debuginfod_find_debuginfo))(
			debuginfod->client, id->bytes, id->length, &path);

	if (fd >= 0)
		return path;

	bool is_news = fd != -ENOENT && !debuginfod->has_warned;

	pd_say(debuginfod->diag, is_news ? PD_WARNING : PD_DETAIL,
	       "debuginfod: cannot fetch the %s of build %s: %s",
	       what == PD_EXECUTABLE ? "executable" : "debug file", pd_build_id_hex(id).text,
	       strerror(-fd));
	debuginfod->has_warned |= is_news;
	return NULL;
}
