#!/bin/sh
# Packs the program, HiGHS with the libraries it needs, and their licences into
# dist/planselect-OS-ARCH.tar.gz. The program finds the lib folder beside it.
set -eu
cd "$(dirname "$0")/.."
highs=$(scripts/cache-dir.sh)/highs
name=planselect-$(go env GOHOSTOS)-$(go env GOHOSTARCH)
stage=dist/$name

rm -rf "$stage"
mkdir -p "$stage/lib" "$stage/licenses/highs"
CGO_ENABLED=0 go build -trimpath -ldflags=-s -o "$stage/planselect" ./cmd/planselect
cp -R LICENSE README.md docs examples "$stage"

# HiGHS looks for these in its own folder first. The C library is the system's.
case $(uname -s) in
Linux) libraries=$(echo "$highs/lib/libhighs.so" && ldd "$highs/lib/libhighs.so" | sed -n "s|.* => \($highs/.*\) (0x.*|\1|p") ;;
*) echo "make dist supports Linux only." >&2 && exit 1 ;;
esac
echo "$libraries" | while read -r library; do cp -L "$library" "$stage/lib"; done

cp "$highs/share/doc/HIGHS/LICENSE.txt" "$stage/licenses/highs"
mkdir "$stage/licenses/dagre"
cp internal/report/render/page/dagre/dagre.min.js.LEGAL.txt "$stage/licenses/dagre"
# libstdc++ and libgcc are under the GPL, version 3, with the runtime exception.
cp -RL "$highs/share/licenses/." "$stage/licenses"
for gpl in /usr/share/common-licenses/GPL-3 /usr/share/licenses/*/COPYING3 /usr/share/licenses/spdx/GPL-3.0-only.txt; do
	if [ -f "$gpl" ]; then cp "$gpl" "$stage/licenses/GPL-3"; fi
done
[ -f "$stage/licenses/GPL-3" ] || { echo "The text of the GPL, version 3, is not under /usr/share." >&2 && exit 1; }
(cd "$highs/conda-meta" && echo "The libraries in lib are unmodified files from these conda-forge packages:" && ls -- *.json | sed 's/\.json$//') >"$stage/licenses/PACKAGES"

# Go itself, and each module that is linked into the program.
{
	echo "go $(go env GOROOT)"
	go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./cmd/planselect | sort -u
} | while read -r module folder; do
	mkdir -p "$stage/licenses/$module"
	find "$folder/" -maxdepth 1 -type f \( -iname 'licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' \) \
		-exec install -m 644 {} "$stage/licenses/$module" \;
done

tar -C dist -czf "$stage.tar.gz" "$name"
rm -r "$stage"
echo "$stage.tar.gz"
