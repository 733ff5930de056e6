#include "base/likeness.h"

#include <ctype.h>

enum {
	LONGEST = 64
};

size_t pd_edit_distance(struct pd_text a, struct pd_text b)
{
	size_t rows = PD_MIN(a.length, LONGEST), columns = PD_MIN(b.length, LONGEST);
	uint8_t cost[LONGEST + 1][LONGEST + 1]; /* between so many letters of each */

	for (size_t i = 0; i <= rows; i++) {
		for (size_t j = 0; j <= columns; j++) {
			size_t least = i + j;

			if (i && j) {
				bool differs = tolower((uint8_t)a.bytes[i - 1]) !=
					       tolower((uint8_t)b.bytes[j - 1]);

				least = 1 + PD_MIN(cost[i - 1][j], cost[i][j - 1]);
				least = PD_MIN(least, (size_t)cost[i - 1][j - 1] + differs);
			}
			if (i > 1 && j > 1 && a.bytes[i - 1] == b.bytes[j - 2] &&
			    a.bytes[i - 2] == b.bytes[j - 1])
				least = PD_MIN(least, (size_t)cost[i - 2][j - 2] + 1);
			cost[i][j] = least;
		}
	}
	return cost[rows][columns];
}
