/*
 * debuginfod: fetches files by build-id from the servers in $DEBUGINFOD_URLS.
 *
 * The client library is loaded here and nowhere else: with curl and TLS behind it, linking it
 * would slow the start of every command.
 */
#pragma once

#include "base/build_id.h"
#include "base/diag.h"

struct pd_debuginfod;

enum pd_download {
	PD_EXECUTABLE,
	PD_DEBUG_FILE,
};

/* The caller owns it. Fails if no server is named or the library is missing. */
bool pd_debuginfod_new(struct pd_debuginfod **made, struct pd_diag *diag);
void pd_debuginfod_free(struct pd_debuginfod *debuginfod);

/* The path in the client's cache, or NULL. Its contents are not checked. Free it. */
char *pd_debuginfod_fetch(struct pd_debuginfod *debuginfod, const struct pd_build_id *id,
			  enum pd_download what);
