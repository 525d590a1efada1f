#include "profile/units.h"

#include "base/context.h"

static const struct {
	char names[4][12];
	pfai_unit unit;
} known_units[] = {
	{{"ns", "nanosecond"}, {PFA_COMPARE_TIME, 1}},
	{{"us", "\xce\xbcs", "\xc2\xb5s", "microsecond"}, {PFA_COMPARE_TIME, 1000}},
	{{"ms", "millisecond"}, {PFA_COMPARE_TIME, 1000000}},
	{{"s", "sec", "second"}, {PFA_COMPARE_TIME, 1000000000}},
	{{"hr", "hour"}, {PFA_COMPARE_TIME, 3600000000000}},
	{{"b", "byte"}, {PFA_COMPARE_BYTES, 1}},
	{{"kb", "kbyte", "kilobyte"}, {PFA_COMPARE_BYTES, INT64_C(1) << 10}},
	{{"mb", "mbyte", "megabyte"}, {PFA_COMPARE_BYTES, INT64_C(1) << 20}},
	{{"gb", "gbyte", "gigabyte"}, {PFA_COMPARE_BYTES, INT64_C(1) << 30}},
	{{"tb", "tbyte", "terabyte"}, {PFA_COMPARE_BYTES, INT64_C(1) << 40}},
	{{"pb", "pbyte", "petabyte"}, {PFA_COMPARE_BYTES, INT64_C(1) << 50}},
};

static bool is_spelled(pfai_span name, const char *spelling)
{
	if (!spelling[0])
		return false;
	bool plural = name.size > 2 && pfai_lower(name.data[name.size - 1]) == 's';
	return pfai_span_is_nocase(name, spelling) ||
	       (plural && pfai_span_is_nocase((pfai_span){name.data, name.size - 1}, spelling));
}

pfai_unit pfai_profile_unit(pfai_span name)
{
	for (size_t i = 0; i < PFAI_COUNT(known_units); i++)
		for (size_t j = 0; j < PFAI_COUNT(known_units[i].names); j++)
			if (is_spelled(name, known_units[i].names[j]))
				return known_units[i].unit;
	return (pfai_unit){PFA_COMPARE_COUNTED, 1};
}

static bool is_plain_count(const char *unit)
{
	return is_spelled(pfai_span_of(unit), "count") || is_spelled(pfai_span_of(unit), "sample");
}

bool pfai_profile_units_convert(const char *a, const char *b)
{
	pfa_compare_quantity quantity = pfai_profile_unit_of(a).quantity;
	if (quantity != pfai_profile_unit_of(b).quantity)
		return false;
	return quantity != PFA_COMPARE_COUNTED || pfai_span_is_nocase(pfai_span_of(a), b) ||
	       (is_plain_count(a) && is_plain_count(b));
}
