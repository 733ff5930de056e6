#include "record/counters.h"

#include <unistd.h>

struct pd_counted pd_counters_read(const struct pd_counters *counters, uint32_t event)
{
	struct pd_counted total = { 0 };

	PD_EACH (counter, counters->all) {
		uint64_t count_and_lost[2] = { 0 };

		if (counter->event != event ||
		    read(counter->fd, count_and_lost, sizeof(count_and_lost)) <= 0)
			continue;
		total.count += count_and_lost[0];
		total.lost += count_and_lost[1];
		total.id = counter->id;
	}
	return total;
}
