#include "base/digits.h"

#define TRIPLE(a, b, c)                                                                            \
	{                                                                                          \
		{ '0' + (a), '0' + (b), '0' + (c) }, (a) ? 0 : (b) ? 1 : 2                         \
	}
#define TEN(a, b)                                                                                  \
	TRIPLE(a, b, 0), TRIPLE(a, b, 1), TRIPLE(a, b, 2), TRIPLE(a, b, 3), TRIPLE(a, b, 4),       \
		TRIPLE(a, b, 5), TRIPLE(a, b, 6), TRIPLE(a, b, 7), TRIPLE(a, b, 8),                \
		TRIPLE(a, b, 9)
#define HUNDRED(a)                                                                                 \
	TEN(a, 0), TEN(a, 1), TEN(a, 2), TEN(a, 3), TEN(a, 4), TEN(a, 5), TEN(a, 6), TEN(a, 7),    \
		TEN(a, 8), TEN(a, 9)

const struct pd_triple pd_triples[PD_THOUSAND + 1] = { HUNDRED(0), HUNDRED(1), HUNDRED(2),
						       HUNDRED(3), HUNDRED(4), HUNDRED(5),
						       HUNDRED(6), HUNDRED(7), HUNDRED(8),
						       HUNDRED(9) };

char *pd_write_long_decimal(char *out, uint64_t value)
{
	uint64_t high = value / PD_BILLION;

	if (PD_LIKELY(high < PD_BILLION))
		out = pd_write_short_decimal(out, high);
	else
		out = pd_write_nine_digits(pd_write_first_triple(out, high / PD_BILLION),
					   high % PD_BILLION);
	return pd_write_nine_digits(out, value % PD_BILLION);
}
