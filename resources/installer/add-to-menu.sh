#!/bin/sh
# Puts this copy of LogitLab in your applications menu and opens .logitlab files with it. --remove undoes that.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
data=${XDG_DATA_HOME:-$HOME/.local/share}
entry=$data/applications/logitlab.desktop
icon=$data/icons/hicolor/scalable/apps/logitlab.svg
type=$data/mime/packages/logitlab.xml

case ${1:-} in
--remove)
    rm -f "$entry" "$icon" "$type"
    ;;
"")
    install -D -m 644 "$here/logitlab.svg" "$icon"
    install -D -m 644 "$here/logitlab.xml" "$type"
    mkdir -p "$data/applications"
    # Escaped twice, as desktop entries require: once as a quoted argument and once as a string.
    program=$(printf '%s' "$here/logitlab" | sed -e 's/["`$\\]/\\&/g' -e 's/\\/\\\\/g' -e 's/%/%%/g')
    { grep -v '^Exec=' "$here/logitlab.desktop" && printf 'Exec="%s" %%f\n' "$program"; } >"$entry"
    ;;
*)
    echo "usage: $0 [--remove]" >&2
    exit 2
    ;;
esac
if command -v update-mime-database >/dev/null; then update-mime-database "$data/mime" || true; fi
if command -v update-desktop-database >/dev/null; then update-desktop-database "$data/applications" || true; fi
