#!/bin/sh
# Makes, with the same commit ids every time, the repository in which the stored notes were saved.
set -eu
export GIT_AUTHOR_DATE=2026-01-01T00:00:00Z GIT_COMMITTER_DATE=2026-01-01T00:00:00Z
git init -q -b main
seq 20 >lex.rs
git add lex.rs
git commit -qm 'Add a lexer'
git switch -qc strings
echo committed >>lex.rs
git commit -qam 'Read strings'
echo uncommitted >>lex.rs
