#!/usr/bin/env bash
# Each public header compiles alone as C99 and C++11, and declares exactly what the library exports.
set -euo pipefail

library=$1
strict=(-Wall -Wextra -Wpedantic -Werror -fsyntax-only -Iinclude)
for header in include/perfanalysis/*.h; do
	line="#include <${header#include/}>"
	for compiler in gcc clang; do
		"$compiler" -std=c99 "${strict[@]}" -x c - <<<"$line"
		"$compiler" -std=c++11 "${strict[@]}" -x c++ - <<<"$line"
	done
done

declared=$(cat include/perfanalysis/*.h | gcc -E -P -Iinclude - | grep -oE '\bpfa_[a-z0-9_]+\(' | tr -d '(' | sort -u)
exported=$(nm -D --defined-only "$library" | awk '$2 != "A" { sub(/@.*/, "", $3); print $3 }' | sort -u)
diff <(echo "$declared") <(echo "$exported")
echo "The headers stand alone, and match the $(wc -l <<<"$exported") exports."
