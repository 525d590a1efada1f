#!/usr/bin/env bash
# Fills meson's package cache from the distribution's source packages, so that the wraps work
# with no network beyond apt's. Where the versions differ, meson downloads from the wrap's URL.
set -euo pipefail

cache=$PWD/subprojects/packagecache
wrap_value() { sed -n "s/^$2 = //p" "subprojects/$1.wrap"; }

missing=()
for name in nanopb libdeflate jansson cmocka; do
	[ -f "$cache/$(wrap_value "$name" source_filename)" ] || missing+=("$name")
done
[ ${#missing[@]} -gt 0 ] || exit 0

# Private lists, because the system's rarely include sources.
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$work/lists/partial" "$cache"
apt=(apt-get -qq -o "Dir::Etc::SourceList=$work/sources.list" -o Dir::Etc::SourceParts=-
	-o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work" -o "APT::Sandbox::User=$(id -un)")
codename=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
# shellcheck disable=SC2016 # apt expands these
apt-get indextargets --no-release-info --format 'deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)' |
	grep -E " $codename (main|universe)$" | sort -u >"$work/sources.list"
"${apt[@]}" update || true

for name in "${missing[@]}"; do
	(cd "$work" && "${apt[@]}" source --download-only "$name" >/dev/null) || continue
	for tarball in "$work/$name"_*.orig.tar.?z; do
		if [ "$(sha256sum <"$tarball")" = "$(wrap_value "$name" source_hash)  -" ]; then
			cp "$tarball" "$cache/$(wrap_value "$name" source_filename)"
		fi
	done
done
