/* The input is an ELF file to put probes in. */
#include "fuzz.h"
#include "record/probe_sites.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	const char *path = fuzz_file(bytes, size);

	for (enum pd_probe_kind kind = PD_PROBE_RETURN; kind <= PD_PROBE_USDT; kind++) {
		struct pd_probe probe = { .kind = kind, .path = path };

		if (pd_find_probe_sites(&probe,
					pd_text_of(kind == PD_PROBE_USDT ? "shop:sale" : "outer"),
					"", &(struct pd_diag){ 0 }) &&
		    !probe.sites.count)
			abort();
		free(probe.sites.items);
	}
	return 0;
}
