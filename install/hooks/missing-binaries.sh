#!/bin/sh
# A plugin cannot carry compiled programs. If they are missing, say once how to get them.
command -v session-start-reader >/dev/null 2>&1 && exit 0

data=${CLAUDE_PLUGIN_DATA:-${XDG_STATE_HOME:-$HOME/.local/state}/handoff}
mkdir -p "$data" 2>/dev/null
# Of any number of sessions, only one can create the folder.
if mkdir "$data/told-of-missing-binaries" 2>/dev/null; then
    echo '{"systemMessage":"handoff: its programs are not on PATH, so the plugin is idle. Install them as its README says, without --hooks."}'
fi
exit 0
